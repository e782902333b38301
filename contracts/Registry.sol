// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {RowProof, rootOf} from "./Merkle.sol";
import {SIGNATURE_SIZE, domainOf, signerOf} from "./Signatures.sol";

/// @title Devices, their keys, and the head of each of their streams.
/// @notice Rows live in `Committed` events. Storage holds only what is needed to refuse a batch
/// that does not extend its stream. See docs/operate/ledgers.md and
/// docs/reference/formats/batch.md.
contract Registry {
    uint256 public constant VERSION = 1;

    uint8 private constant BATCH_VERSION = 1;
    uint256 private constant HEADER_SIZE = 54;
    uint8 private constant KIND_ROOT = 3;
    bytes32 private constant BATCH = keccak256("Batch(bytes batch)");
    bytes32 private constant CENSUS_START = bytes32(uint256(1));

    enum State {
        Unknown,
        Active,
        Retired
    }

    struct Key {
        bytes16 device;
        State state;
    }

    enum Change {
        Added,
        Replaced,
        Revoked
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
    mapping(bytes32 placeAndRoot => bool) private roots;

    bytes32 private keysHash;
    bytes32 private streamsHash;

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
    error NothingCommitted();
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
        // The deployer pays for these words, so that no device's first batch does.
        (keysHash, streamsHash) = (CENSUS_START, CENSUS_START);
        emit AdminChanged(msg.sender);
    }

    /// @notice Extends a stream of the sender's device.
    function submit(bytes calldata batch) external {
        bytes16 device = activeDevice(msg.sender);
        require(wellFormed(batch), BadBatch());
        Head storage head = headOf(device, bytes16(batch[2:18]));
        if (!follows(head, batch)) revert OutOfOrder(head.next, head.hash);
        commit(device, head, msg.sender, batch);
    }

    /// @notice Commits batches that devices have signed, whoever sends them. One that `submit`
    /// would refuse is passed over, so that it cannot sink the others.
    /// @param entries Each is a batch followed by its EIP-712 signature.
    function submitSigned(bytes[] calldata entries) external returns (uint256 committed) {
        bytes32 domain = domainOf("sigmote Registry", address(this));
        for (uint256 i; i < entries.length; i++) {
            if (commitSigned(domain, entries[i])) committed++;
        }
        require(committed != 0, NothingCommitted());
    }

    /// @notice Whether `device` has committed a root that covers this row.
    function verifyRow(bytes16 device, RowProof calldata proof) external view returns (bool) {
        (bool fits, bytes32 root) = rootOf(proof);
        bytes memory range = abi.encodePacked(proof.stream, proof.first, proof.count);
        return fits && roots[keccak256(abi.encodePacked(device, range, root))];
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

    /// @notice Running hashes of each change of a key, and of each stream opened. A reader who
    /// arrives at the same from the events knows that its node has left none out.
    function census() external view returns (bytes32 ofKeys, bytes32 ofStreams) {
        return (keysHash, streamsHash);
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

    function commitSigned(bytes32 domain, bytes calldata entry) private returns (bool) {
        if (entry.length < SIGNATURE_SIZE) return false;
        bytes calldata batch = entry[:entry.length - SIGNATURE_SIZE];
        bytes32 message = keccak256(abi.encode(BATCH, keccak256(batch)));
        address signer = signerOf(domain, message, entry[batch.length:]);
        Key memory key = keys[signer];
        if (key.state != State.Active || !wellFormed(batch)) return false;
        Head storage head = headOf(key.device, bytes16(batch[2:18]));
        if (!follows(head, batch)) return false;
        commit(key.device, head, signer, batch);
        return true;
    }

    function wellFormed(bytes calldata batch) private pure returns (bool) {
        if (batch.length < HEADER_SIZE || uint8(batch[0]) != BATCH_VERSION) return false;
        if (uint8(batch[1]) == KIND_ROOT && batch.length != HEADER_SIZE + 32) return false;
        uint32 count = uint32(bytes4(batch[26:30]));
        return count != 0 && count <= type(uint64).max - uint64(bytes8(batch[18:26]));
    }

    function follows(Head storage head, bytes calldata batch) private view returns (bool) {
        return uint64(bytes8(batch[18:26])) == head.next && bytes24(batch[30:54]) == head.hash;
    }

    /// @dev Every way to submit ends here, once `signer` is known to have signed `batch`, and that
    /// is well formed and follows `head`.
    function commit(bytes16 device, Head storage head, address signer, bytes calldata batch)
        private
    {
        bytes16 stream = bytes16(batch[2:18]);
        bytes24 hash = bytes24(sha256(batch));
        uint64 first = head.next;
        (head.next, head.hash) = (first + uint32(bytes4(batch[26:30])), hash);
        if (uint8(batch[1]) == KIND_ROOT) {
            roots[keccak256(abi.encodePacked(device, batch[2:30], batch[HEADER_SIZE:]))] = true;
        }
        if (first == 0) {
            streamsHash = keccak256(abi.encodePacked(streamsHash, device, stream));
            emit Opened(device, stream);
        }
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
        record(added.device, key, Change.Added);
        emit KeyAdded(added.device, key, added.x, added.y);
    }

    function retire(bytes16 device, bool revoked) private {
        address key = keyOf[device];
        require(key != address(0), BadDevice(device));
        if (keys[key].state == State.Active) {
            keys[key].state = State.Retired;
            record(device, key, revoked ? Change.Revoked : Change.Replaced);
            emit KeyRetired(device, key, revoked);
        }
    }

    function record(bytes16 device, address key, Change change) private {
        keysHash = keccak256(abi.encodePacked(keysHash, device, key, change));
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
