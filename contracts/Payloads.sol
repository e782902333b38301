// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {domainOf, signerOf} from "./Signatures.sol";

/// @title Accepts a payload, from anyone, once enough of a fixed set of devices have signed it.
/// @notice See docs/device/ethereum.md.
contract Payloads {
    uint256 public constant VERSION = 1;

    bytes32 private constant PAYLOAD = keccak256("Payload(bytes data,uint64 nonce,uint64 deadline)");

    /// @notice How many different signers a payload needs.
    uint256 public threshold;

    /// @dev Each signer has a bit of its own.
    mapping(address signer => uint256) private bitOf;
    /// @dev A bit for each nonce, so that a run of nonces shares a storage word.
    mapping(uint64 word => uint256) private usedNonces;

    event Accepted(uint64 indexed nonce, uint256 signers, bytes data);

    error BadSigners();
    error Expired();
    error NonceUsed();
    error NotASigner(uint256 index);
    error SignedTwice(uint256 index);
    error TooFewSigners();

    constructor(address[] memory signers, uint256 needed) {
        require(needed != 0 && needed <= signers.length && signers.length <= 256, BadSigners());
        for (uint256 i; i < signers.length; i++) {
            require(signers[i] != address(0) && bitOf[signers[i]] == 0, BadSigners());
            bitOf[signers[i]] = 1 << i;
        }
        threshold = needed;
    }

    /// @param deadline The last second, since 1970, in which the payload may be accepted.
    /// @param signatures In any order.
    function submit(bytes calldata data, uint64 nonce, uint64 deadline, bytes[] calldata signatures)
        external
    {
        require(blockSeconds() <= deadline, Expired());
        require(!used(nonce), NonceUsed());
        require(signatures.length >= threshold, TooFewSigners());
        bytes32 domain = domainOf("sigmote Payloads", address(this));
        bytes32 message = keccak256(abi.encode(PAYLOAD, keccak256(data), nonce, deadline));
        uint256 signers;
        for (uint256 i; i < signatures.length; i++) {
            uint256 bit = bitOf[signerOf(domain, message, signatures[i])];
            require(bit != 0, NotASigner(i));
            require(signers & bit == 0, SignedTwice(i));
            signers |= bit;
        }
        usedNonces[nonce >> 8] |= uint256(1) << (nonce & 255);
        emit Accepted(nonce, signers, data);
        onAccepted(data);
    }

    function used(uint64 nonce) public view returns (bool) {
        return (usedNonces[nonce >> 8] >> (nonce & 255)) & 1 == 1;
    }

    function isSigner(address key) external view returns (bool) {
        return bitOf[key] != 0;
    }

    /// @dev For a contract that inherits this one, to act on the payload.
    function onAccepted(bytes calldata data) internal virtual {}

    /// @dev GoQuorum's Raft counts in nanoseconds.
    function blockSeconds() private view returns (uint256) {
        return block.timestamp > 1e14 ? block.timestamp / 1e9 : block.timestamp;
    }
}
