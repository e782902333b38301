// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.20;

/// Each unit reports its room, and learns whether to heat. Temperatures are in tenths of a degree.
contract Thermostat {
    struct Report {
        string room;
        int16[] samples;
    }

    mapping(address => int16) public latest;

    event Heating(address indexed unit, string room, bool on);

    error Implausible(int16 sample);

    function report(Report calldata seen) external {
        for (uint256 i = 0; i < seen.samples.length; i++) {
            if (seen.samples[i] > 1000) revert Implausible(seen.samples[i]);
            latest[msg.sender] = seen.samples[i];
        }
        emit Heating(msg.sender, seen.room, latest[msg.sender] < 200);
    }
}
