/* The same leaves for public numbers. */
#define VARIABLE_TIME 1
#include "crypto/ec/arm/secp256k1_umaal.S"
