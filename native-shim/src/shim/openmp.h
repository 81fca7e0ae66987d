#pragma once

/* libgomp spins and enters the kernel by itself, so its waits are wrapped one level up. */
void follow_openmp(void);
