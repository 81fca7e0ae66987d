/* Stands in at link time for another maker's library, whose soname the test chooses. */
int rocprofsys_user_progress(const char *label) { return label ? 1 : 2; }
int rocprofsys_user_push_region(const char *label) { return label ? 1 : 2; }
int rocprofsys_user_pop_region(const char *label) { return label ? 1 : 2; }
