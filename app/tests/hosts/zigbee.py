"""Has zigpy-znp and bellows use Netwright's emulated sticks, and swap networks with Netwright.

The drivers and the emulators share their tables, so only another host can show a mistake in those.
Usage: zigbee.py NETWRIGHT
"""

import asyncio
import contextlib
import json
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

from bellows.zigbee.application import ControllerApplication as Bellows
from zigpy.backups import NetworkBackup
from zigpy.state import Key
from zigpy.types import EUI64, KeyData
from zigpy_znp.zigbee.application import ControllerApplication as Znp

STICKS = [(Znp, ["znp"])] + [(Bellows, ["ezsp", "--version", str(version)]) for version in (8, 13, 14, 19)]
PATIENCE = 180
LINK_KEY = Key(key=KeyData(range(16)), partner_ieee=EUI64(range(1, 9)))

# For each kind: zigpy's names for a cluster and an attribute, and the value that a new device has.
READINGS: dict[str, tuple[str, str, float]] = {
    "lock": ("door_lock", "lock_state", 1),
    "contact": ("ias_zone", "zone_type", 0x15),
    "motion": ("ias_zone", "zone_type", 0x0D),
    "smoke": ("ias_zone", "zone_type", 0x28),
    "leak": ("ias_zone", "zone_type", 0x2A),
    "dimmer": ("level", "current_level", 254),
    "siren": ("ias_wd", "max_duration", 0),
    "thermostat": ("thermostat", "local_temperature", 2000),
    "temperature": ("temperature", "measured_value", 2000),
    "humidity": ("humidity", "measured_value", 4500),
    "illuminance": ("illuminance", "measured_value", 20001),
    "battery": ("power", "battery_percentage_remaining", 200),
    "sensor": ("analog_input", "present_value", 0),
    "output": ("analog_output", "present_value", 0),
}


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise AssertionError(f"{found!r} is not {wanted!r}")


async def until(condition: Callable[[], bool]) -> None:
    for _ in range(PATIENCE * 10):
        if condition():
            return
        await asyncio.sleep(0.05)
    raise TimeoutError


async def read(cluster: Any, attribute: str) -> Any:
    values, failures = await cluster.read_attributes([attribute], allow_cache=False)
    expect(failures, {})
    return values[attribute]


class Trial:
    """One emulated stick, which the other host and Netwright take in turns."""

    def __init__(self, host: Any, home: str, port: str, keyboard: asyncio.StreamWriter) -> None:
        self.host, self.home, self.port, self.keyboard = host, home, port, keyboard

    @contextlib.asynccontextmanager
    async def other_host(self, *, forms: bool) -> AsyncIterator[Any]:
        config = {
            "device": {"path": self.port},
            "network": {"channel": 20},
            "backup_enabled": False,
            "topology_scan_enabled": False,
            "watchdog_enabled": False,
            "ota": {"enabled": False},
        }
        app = await self.host.new(config, auto_form=forms)
        try:
            yield app
        finally:
            await app.shutdown()

    async def netwright(self, command: str, *options: str) -> str:
        process = await asyncio.create_subprocess_exec(
            *[sys.argv[1], command, self.port, *options],
            env={**os.environ, "NETWRIGHT_HOME": self.home},
            stdout=asyncio.subprocess.PIPE,
        )
        output, _ = await process.communicate()
        expect(process.returncode, 0)
        return output.decode()

    async def join_and_read(self, app: Any) -> dict[str, Any]:
        """Gives each kind's endpoint."""
        await app.permit(60)

        def interviewed() -> list[Any]:
            return [device for device in app.devices.values() if device.nwk != 0 and device.model]

        await until(lambda: len(interviewed()) == len(READINGS))
        devices = sorted(interviewed(), key=lambda device: str(device.ieee))
        endpoints = {kind: device.endpoints[1] for kind, device in zip(READINGS, devices, strict=True)}
        expect((devices[0].manufacturer, devices[0].model), ("Netwright", "Emulated lock"))
        for kind, (cluster, attribute, value) in READINGS.items():
            expect(await read(getattr(endpoints[kind], cluster), attribute), value)
        return endpoints

    async def command_and_hear(self, app: Any, endpoints: dict[str, Any]) -> None:
        lock, thermometer = endpoints["lock"].door_lock, endpoints["temperature"].temperature
        for cluster, attribute in [(lock, "lock_state"), (thermometer, "measured_value")]:
            await cluster.bind()
            await cluster.configure_reporting(attribute, 0, 3600, 1)
        await lock.unlock_door()
        self.keyboard.write(b"temperature measure -5.12\n")
        await until(lambda: (lock.get("lock_state"), thermometer.get("measured_value")) == (2, -512))

        zone = endpoints["contact"].ias_zone
        await zone.write_attributes({"cie_addr": app.state.node_info.ieee})
        await zone.enroll_response(0, 1)
        expect(await read(zone, "zone_state"), 1)

        await endpoints["dimmer"].level.move_to_level_with_on_off(128, 0)
        expect(await read(endpoints["dimmer"].on_off, "on_off"), True)
        expect((await endpoints["siren"].ias_wd.start_warning(0x17, 30, 50, 1)).status, 0)
        for cluster, attribute, value in [
            (endpoints["thermostat"].thermostat, "occupied_heating_setpoint", 2150),
            (endpoints["thermostat"].thermostat, "system_mode", 4),
            (endpoints["output"].analog_output, "present_value", 2.5),
        ]:
            await cluster.write_attributes({attribute: value})
            expect(await read(cluster, attribute), value)

    async def run(self) -> None:
        async with self.other_host(forms=True) as app:
            await self.command_and_hear(app, await self.join_and_read(app))
            theirs = app.backups.from_network_state()
            theirs.network_info.key_table = [LINK_KEY]
            await app.backups.restore_backup(theirs, create_new=False)
            theirs = await app.backups.create_backup()

        await self.adopt(theirs)
        await self.netwright("form", "--replace", "--channel", "25")
        saved = self.backup()
        expect(saved.is_compatible_with(theirs), True)
        expect(saved.network_info.stack_specific, theirs.network_info.stack_specific)
        expect(saved.network_info.network_key.tx_counter, theirs.network_info.network_key.tx_counter)
        expect([key.replace(tx_counter=0, rx_counter=0) for key in saved.network_info.key_table], [LINK_KEY])

        async with self.other_host(forms=False) as app:
            ours = app.state.network_info
            expect((ours.channel, ours.network_key.key == theirs.network_info.network_key.key), (25, False))
            await app.backups.restore_backup(saved, create_new=False)
            await app.load_network_info()
            expect(app.backups.from_network_state().is_compatible_with(theirs), True)
        await self.adopt(theirs)

    async def adopt(self, network: Any) -> None:
        adopted = json.loads(await self.netwright("pair", "--seconds", "0", "--json"))
        expect(adopted["coordinator"]["network"]["pan"], network.network_info.pan_id)
        fits = [[fit["kind"].lower() for fit in device["fits"]] for device in adopted["devices"]]
        expect([kind for kind, its in zip(READINGS, fits, strict=True) if kind not in its], [])

    def backup(self) -> Any:
        (file,) = Path(self.home, "backups").iterdir()
        return NetworkBackup.from_dict(json.loads(file.read_text()))


async def try_stick(host: Any, stick: list[str]) -> None:
    emulator = await asyncio.create_subprocess_exec(
        *[sys.argv[1], "emulate", *stick, "--blank", "--devices", ",".join(READINGS)],
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        assert emulator.stdin and emulator.stdout
        port = (await emulator.stdout.readline()).decode().strip()
        expect(port.startswith("/dev/"), True)
        with tempfile.TemporaryDirectory() as home:
            await asyncio.wait_for(Trial(host, home, port, emulator.stdin).run(), PATIENCE)
        print(*stick, "agrees with", host.__module__.split(".")[0])
    except Exception as error:
        error.add_note(" ".join(stick))
        raise
    finally:
        with contextlib.suppress(ProcessLookupError):
            emulator.kill()
        await emulator.wait()


async def main() -> None:
    async with asyncio.TaskGroup() as trials:
        for host, stick in STICKS:
            trials.create_task(try_stick(host, stick))


if __name__ == "__main__":
    asyncio.run(main())
