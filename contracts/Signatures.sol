// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

// EIP-712, for the contracts that take what a device signed from anyone.

uint256 constant SIGNATURE_SIZE = 65;
uint256 constant HALF_ORDER = 0x7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0;

/// @dev Worked out at each call, so that a signature stays on its side of a fork.
function domainOf(string memory name, address verifier) view returns (bytes32) {
    bytes32 typeHash = keccak256(
        "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"
    );
    return keccak256(
        abi.encode(typeHash, keccak256(bytes(name)), keccak256("1"), block.chainid, verifier)
    );
}

/// @param signature r, s and v, with a low s.
/// @return Zero if the signature is malformed.
function signerOf(bytes32 domain, bytes32 message, bytes calldata signature)
    pure
    returns (address)
{
    if (signature.length != SIGNATURE_SIZE) return address(0);
    bytes32 s = bytes32(signature[32:64]);
    if (uint256(s) > HALF_ORDER) return address(0);
    bytes32 digest = keccak256(abi.encodePacked(hex"1901", domain, message));
    return ecrecover(digest, uint8(signature[64]), bytes32(signature[:32]), s);
}
