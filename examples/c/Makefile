# export PKG_CONFIG_PATH="$(python -c 'import samebits; print(samebits.get_library_dir())')/pkgconfig"
# make
# seq 100 | ./summary
CPPFLAGS += $(shell pkg-config --cflags samebits)
LDLIBS += $(shell pkg-config --libs samebits)

summary: summary.c
