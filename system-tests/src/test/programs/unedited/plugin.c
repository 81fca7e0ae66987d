static volatile long calls;

void plugin_hook(void) { calls++; }
