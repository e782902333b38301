name: sigmote
build:
  cmake: sdk/ports/zephyr
  kconfig: sdk/ports/zephyr/Kconfig
