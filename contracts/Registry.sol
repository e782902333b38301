// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

/// @title Devices, their keys, and the head of each of their streams.
/// @notice Rows live in `Committed` events. Storage holds only what is needed to refuse a batch
/// that does not extend its stream. See docs/contract.md and docs/formats/batch.md.
contract Registry {
    uint256 public constant VERSION = 1;

    uint8 private constant BATCH_VERSION = 1;
    uint256 private constant HEADER_SIZE = 54;

    enum State {
        Unknown,
        Active,
        Retired
    }

    struct Key {
        bytes16 device;
        State state;
    }

    /// @dev One storage word.
    struct Head {
        uint64 next;
        bytes24 hash;
    }

    /// @dev A secp256k1 public key, and the device that it is for.
    struct NewKey {
        bytes16 device;
        bytes32 x;
        bytes32 y;
    }

    address public admin;
    /// @notice No event of this contract is older than this block.
    uint64 public startBlock;
    address public nextAdmin;
    /// @notice A device's latest key, revoked or not; zero for an unknown device.
    mapping(bytes16 device => address) public keyOf;

    mapping(address => Key) private keys;
    mapping(bytes32 deviceAndStream => Head) private heads;

    event KeyAdded(bytes16 indexed device, address indexed key, bytes32 x, bytes32 y);
    event KeyRetired(bytes16 indexed device, address indexed key, bool revoked);
    event Opened(bytes16 indexed device, bytes16 indexed stream);
    event Committed(bytes16 indexed device, bytes16 indexed stream, address signer, bytes batch);
    event AdminOffered(address indexed nextAdmin);
    event AdminChanged(address indexed admin);

    error NotRegistered();
    error Revoked();
    error BadBatch();
    error OutOfOrder(uint64 next, bytes24 hash);
    error NotAdmin();
    error BadDevice(bytes16 device);
    error KeyTaken(address key);
    error BadFunding();

    modifier onlyAdmin() {
        require(msg.sender == admin, NotAdmin());
        _;
    }

    constructor() {
        admin = msg.sender;
        startBlock = uint64(block.number);
        emit AdminChanged(msg.sender);
    }

    /// @notice Extends a stream of the sender's device.
    function submit(bytes calldata batch) external {
        commit(msg.sender, batch);
    }

    /// @notice All that a device needs in order to resume. A retired key still sees the head.
    function standing(address key, bytes16 stream)
        external
        view
        returns (bytes16 device, State state, uint64 next, bytes24 hash)
    {
        Key storage known = keys[key];
        Head storage head = headOf(known.device, stream);
        return (known.device, known.state, head.next, head.hash);
    }

    /// @notice Registers new devices. The value sent is shared equally among their keys.
    function add(NewKey[] calldata added) external payable onlyAdmin {
        for (uint256 i; i < added.length; i++) {
            bytes16 device = added[i].device;
            require(device != 0 && keyOf[device] == address(0), BadDevice(device));
            activate(added[i]);
        }
        fund(added);
    }

    /// @notice Gives known devices, revoked or not, new keys. Their streams go on.
    function rotate(NewKey[] calldata added) external payable onlyAdmin {
        for (uint256 i; i < added.length; i++) {
            retire(added[i].device, false);
            activate(added[i]);
        }
        fund(added);
    }

    /// @notice Refuses these devices' batches until they are given new keys.
    function revoke(bytes16[] calldata devices) external onlyAdmin {
        for (uint256 i; i < devices.length; i++) {
            retire(devices[i], true);
        }
    }

    /// @notice The first step of a hand-over. Offering to the zero address withdraws the offer.
    function offerAdmin(address successor) external onlyAdmin {
        nextAdmin = successor;
        emit AdminOffered(successor);
    }

    /// @notice The second step, so that a mistyped address cannot orphan the registry.
    function acceptAdmin() external {
        require(msg.sender == nextAdmin, NotAdmin());
        admin = msg.sender;
        delete nextAdmin;
        emit AdminChanged(msg.sender);
    }

    /// @dev Every way to submit ends here, once it has established that `signer` signed `batch`.
    function commit(address signer, bytes calldata batch) internal {
        bytes16 device = activeDevice(signer);
        require(batch.length >= HEADER_SIZE && uint8(batch[0]) == BATCH_VERSION, BadBatch());
        bytes16 stream = bytes16(batch[2:18]);
        uint64 first = uint64(bytes8(batch[18:26]));
        uint32 count = uint32(bytes4(batch[26:30]));
        require(count != 0 && count <= type(uint64).max - first, BadBatch());

        bytes24 hash = bytes24(sha256(batch));
        Head storage head = headOf(device, stream);
        if (first != head.next || bytes24(batch[30:54]) != head.hash) {
            revert OutOfOrder(head.next, head.hash);
        }
        (head.next, head.hash) = (first + count, hash);

        if (first == 0) emit Opened(device, stream);
        emit Committed(device, stream, signer, batch);
    }

    function activeDevice(address key) internal view returns (bytes16) {
        Key storage known = keys[key];
        if (known.state == State.Active) return known.device;
        if (known.state == State.Unknown) revert NotRegistered();
        revert Revoked();
    }

    function headOf(bytes16 device, bytes16 stream) internal view returns (Head storage) {
        return heads[bytes32(device) | (bytes32(stream) >> 128)];
    }

    /// @dev A key is never used twice, so a signature names one device for ever.
    function activate(NewKey calldata added) private {
        address key = address(uint160(uint256(keccak256(abi.encode(added.x, added.y)))));
        require(keys[key].state == State.Unknown, KeyTaken(key));
        keys[key] = Key(added.device, State.Active);
        keyOf[added.device] = key;
        emit KeyAdded(added.device, key, added.x, added.y);
    }

    function retire(bytes16 device, bool revoked) private {
        address key = keyOf[device];
        require(key != address(0), BadDevice(device));
        if (keys[key].state == State.Active) {
            keys[key].state = State.Retired;
            emit KeyRetired(device, key, revoked);
        }
    }

    /// @dev Runs after all state has changed. Nothing may stay behind: it could not be withdrawn.
    function fund(NewKey[] calldata added) private {
        if (msg.value == 0) return;
        require(added.length != 0 && msg.value % added.length == 0, BadFunding());
        for (uint256 i; i < added.length; i++) {
            (bool paid,) = keyOf[added[i].device].call{value: msg.value / added.length}("");
            require(paid, BadFunding());
        }
    }
}
