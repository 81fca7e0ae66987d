#pragma once

void grind(void);
