// What the fast model of the tile and the wrapper of its RTL agree on.
#ifndef PLATFORM_TILE_COMMON_H
#define PLATFORM_TILE_COMMON_H

#include <cstdint>
#include <random>
#include <vector>

namespace sigmote::tile {

using Bytes = std::vector<uint8_t>;

constexpr uint32_t REGISTER_BYTES = 0x1000;
constexpr unsigned BEAT_BYTES = 16;

// Two runs must agree, so neither the root secret nor the entropy is secret: a key that is made or
// wrapped in simulation protects nothing.
constexpr uint8_t ROOT_SECRET[33] = "simulated root secret, no secret";
using Entropy = std::mt19937;

} // namespace sigmote::tile

#endif
