// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.20;

/// Shows what Solidity itself makes of indexed arguments and of each kind of revert.
contract Probe {
    struct Sample {
        int16 level;
        string[] notes;
    }

    event Seen(Sample indexed sample, Sample copy, bytes indexed tag, int16 indexed level);

    error Cold(int16 level);

    function see(Sample calldata sample, bytes calldata tag) external {
        emit Seen(sample, sample, tag, sample.level);
    }

    function fail(int16 level) external pure returns (int16) {
        require(level <= 0, "too warm");
        if (level < 0) revert Cold(level);
        return 1 / level;
    }
}
