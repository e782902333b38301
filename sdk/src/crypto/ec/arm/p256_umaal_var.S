/* The same leaves for public numbers. */
#define VARIABLE_TIME 1
#include "crypto/ec/arm/p256_umaal.S"
