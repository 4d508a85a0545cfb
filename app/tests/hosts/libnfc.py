"""Has libnfc list the cards on Netwright's emulated PN532.

The driver and the emulator share their frames, so only another host can show a mistake in those.
Usage: libnfc.py NETWRIGHT
"""

import os
import re
import subprocess
import sys
import time

PATIENCE = 60
CARDS = ["DEADBEEF", "04112233445566", "0102030405060708090A"]


def listed(port: str) -> list[str]:
    """The ids of the cards of any type that nfc-list finds."""
    device = {"LIBNFC_DEVICE": f"pn532_uart:{port}", "LIBNFC_AUTO_SCAN": "false"}
    ran = subprocess.run(
        ["nfc-list"], env=os.environ | device, capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    if ran.returncode != 0 or "opened" not in ran.stdout:
        raise ConnectionError(ran.stdout + ran.stderr)
    return [uid.replace(" ", "").upper() for uid in re.findall(r"UID \(NFCID\d\):(.*)", ran.stdout)]


def await_cards(port: str, wanted: list[str]) -> None:
    """libnfc gives the chip only 350 ms, which a busy machine can miss."""
    deadline = time.monotonic() + PATIENCE
    found: object = None
    while found != wanted:
        if time.monotonic() > deadline:
            raise AssertionError(f"libnfc found {found}, and not {wanted}")
        try:
            found = listed(port)
        except ConnectionError as error:
            found = error


def main(netwright: str) -> None:
    command = [netwright, "emulate", "pn532"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as emulator:
        try:
            assert emulator.stdout is not None
            port = emulator.stdout.readline().strip()
            for card in CARDS:
                print(f"hold {card}", file=emulator.stdin, flush=True)
                await_cards(port, [card])
                print("remove", file=emulator.stdin, flush=True)
                await_cards(port, [])
                print(f"libnfc read {card}")
        finally:
            emulator.kill()


if __name__ == "__main__":
    main(sys.argv[1])
