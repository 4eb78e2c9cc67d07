tilewright_add_kernels(app SOURCES twice.tw)
tilewright_add_kernels(app SOURCES fill.c OPTIONS --strict)
