// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {Registry} from "./Registry.sol";

/// @title Asks a registry for many standings in one `eth_call`. It is never deployed.
/// @notice The call runs the constructor, which returns the answers in place of code. So it works
/// with every registry that there is.
contract Standings {
    uint256 private constant QUESTION_SIZE = 36;
    uint256 private constant ANSWER_SIZE = 49;

    /// @param questions Each is a key's address and a stream.
    /// @dev Returns a zero, since code may not start with every byte, and then what `standing`
    /// returns for each question, packed.
    constructor(Registry registry, bytes memory questions) {
        uint256 count = questions.length / QUESTION_SIZE;
        uint256 size = 1 + count * ANSWER_SIZE;
        bytes memory answers = new bytes(size + 32);
        // In a block that is older than the registry, all stays zero.
        if (address(registry).code.length == 0) count = 0;
        for (uint256 i; i < count; i++) {
            bytes20 key;
            bytes16 stream;
            assembly ("memory-safe") {
                let from := add(add(questions, 32), mul(i, QUESTION_SIZE))
                key := mload(from)
                stream := mload(add(from, 20))
            }
            (bytes16 device, Registry.State state, uint64 next, bytes24 hash) =
                registry.standing(address(key), stream);
            assembly ("memory-safe") {
                let to := add(add(answers, 33), mul(i, ANSWER_SIZE))
                mstore(to, device)
                mstore8(add(to, 16), state)
                mstore(add(to, 17), or(shl(192, next), shr(64, hash)))
            }
        }
        assembly ("memory-safe") {
            return(add(answers, 32), size)
        }
    }
}
