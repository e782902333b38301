import pytest

from sigmote import chains
from sigmote.errors import InputError
from sigmote.keystore import Key
from support.chains import Client, RpcError, listening_hosts

pytestmark = pytest.mark.system


@pytest.mark.parametrize("consensus", ["qbft", "raft"])
def test_it_goes_on_with_one_of_four_validators_stopped(consensus, tmp_path):
    with chains.start("quorum", nodes=4, consensus=consensus, data=tmp_path) as chain:
        first, second, _, last = clients = [Client(chain, url) for url in chain.urls]
        assert listening_hosts(chain) == {"127.0.0.1"}
        device = Key.generate()  # never funded
        assert first.transact(device, to=device.address, gasPrice=0)["status"] == "0x1"
        with pytest.raises(RpcError, match="Gas price not 0"):
            first.transact(to=device.address, gasPrice=1)

        # Under Raft, stop the leader. Under QBFT, four blocks bring the stopped one's turn.
        roles = [client.raft_role() if consensus == "raft" else "minter" for client in clients]
        stopped = roles.index("minter")
        chain.processes[stopped].stop()
        sender = second if stopped == 0 else first
        for nonce in range(1, 5):
            receipt = sender.transact(device, to=device.address, gasPrice=0, nonce=nonce)
            assert receipt["status"] == "0x1"

        chain.processes[stopped].start()
        assert clients[stopped].receipt(receipt["transactionHash"]) == receipt
        assert last.receipt(receipt["transactionHash"]) == receipt

    with (
        pytest.raises(InputError, match="nodes=4"),
        chains.start("quorum", nodes=3, data=tmp_path),
    ):
        pass
    with chains.start("quorum", data=tmp_path) as chain:
        client = Client(chain)
        assert client.receipt(receipt["transactionHash"]) == receipt
        assert client.transact(device, to=device.address, gasPrice=0)["status"] == "0x1"
