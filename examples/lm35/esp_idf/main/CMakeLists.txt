idf_component_register(SRCS main.c lm35.c wifi.c EMBED_TXTFILES ca.pem)
