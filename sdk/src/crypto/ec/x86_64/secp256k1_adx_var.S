/* The same leaves for public numbers. */
#define VARIABLE_TIME 1
#include "crypto/ec/x86_64/secp256k1_adx.S"
