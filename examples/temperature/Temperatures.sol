// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.20;

/// The two functions that Kösemen's 2022 paper on an ESP32 client for Quorum describes.
/// Temperatures are in tenths of a degree Celsius, and each account has its own.
contract Temperatures {
    mapping(address => int16[3]) private recent;

    function saveTemperature(int16 tenths) external {
        int16[3] storage own = recent[msg.sender];
        (own[0], own[1], own[2]) = (tenths, own[0], own[1]);
    }

    /// The caller's last three, newest first; 0 where there is none yet.
    function getLastTemperatures() external view returns (int16[3] memory) {
        return recent[msg.sender];
    }
}
