// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

/// @notice One row of a root batch, and the way from it to the root. See
/// docs/reference/formats/relay.md.
struct RowProof {
    bytes16 stream;
    uint64 first;
    uint32 count;
    bytes names;
    uint64 sequence;
    bytes row;
    bytes32[] path;
}

/// @return fits Whether the row is in the batch's range, with a path of the right length.
/// @return root The root that the proof leads to.
function rootOf(RowProof calldata proof) pure returns (bool fits, bytes32 root) {
    if (proof.sequence < proof.first || proof.sequence - proof.first >= proof.count) {
        return (false, 0);
    }
    uint256 index = proof.sequence - proof.first;
    uint256 used;
    bytes32 node = sha256(abi.encodePacked(hex"00", proof.row));
    for (uint256 last = proof.count - 1; last > 0; last >>= 1) {
        if ((index ^ 1) <= last) {
            if (used == proof.path.length) return (false, 0);
            bytes32 other = proof.path[used++];
            (bytes32 left, bytes32 right) = index & 1 == 0 ? (node, other) : (other, node);
            node = sha256(abi.encodePacked(hex"01", left, right));
        }
        index >>= 1;
    }
    root = sha256(
        abi.encodePacked(hex"02", proof.stream, proof.first, proof.count, node, proof.names)
    );
    return (used == proof.path.length, root);
}
