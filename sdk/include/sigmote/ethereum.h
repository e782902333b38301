/* Everything that a firmware needs to call its own contract. */
#ifndef SIGMOTE_ETHEREUM_H
#define SIGMOTE_ETHEREUM_H

#include <sigmote/abi.h>
#include <sigmote/ecdsa.h>
#include <sigmote/eth_logs.h>
#include <sigmote/eth_wallet.h>
#include <sigmote/hex.h>

#endif
