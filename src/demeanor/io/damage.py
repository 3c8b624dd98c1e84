"""Whether a file is corrupt or was cut short. FFmpeg decodes such files without complaint."""

from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer

_PEEK = 2**16
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
# What programs state, give or take a header, when they stream a WAV file and cannot know its length.
_UNKNOWN_LENGTHS = (0x7FFF_0000, 0x7FFF_F000, 2**31, 2**32)
# Seconds by which the sound may fall short of the stated length, in containers that count their samples.
_SLACK = {"flac": 0.01, "mp3": 0.25, "mov": 0.5}


class Packets:
    """Yields every frame that decodes, and notes what did not. A bad packet costs only its own milliseconds."""

    def __init__(self, source: InputContainer, track: av.AudioStream) -> None:
        self._packets = source.demux(track)
        # These have frames of one size, give or take padding, and their decoders patch up a short one.
        self._even = track.codec_context.codec.canonical_name in ("ac3", "mp2")
        self.container = source.format.name.partition(",")[0]
        self.n_bad, self.last_is_bad, self.broke_off = 0, False, False

    def __iter__(self) -> Iterator[av.AudioFrame]:
        size = 0
        try:
            for packet in self._packets:
                if packet.size:
                    self.last_is_bad = packet.is_corrupt or (self._even and packet.size < size - 2)
                    size = packet.size
                try:
                    yield from packet.decode()
                except av.InvalidDataError:
                    self.n_bad, self.last_is_bad = self.n_bad + 1, True
        except av.FFmpegError:
            self.broke_off = True


def find_damage(
    path: Path, packets: Packets, *, declared_seconds: float, decoded_seconds: float
) -> str | None:
    """A sentence, if part of the file is missing or unreadable. `packets` have all been read."""
    if _is_truncated(path, packets, declared_seconds, decoded_seconds):
        return f"{path.name} is truncated: it stops at {decoded_seconds:.1f} s, before its end."
    # Sound files often end in a tag or half a packet, which does no harm.
    if packets.n_bad > 2:
        return f"{path.name} is partly corrupt: {packets.n_bad} packets of sound cannot be decoded."
    return (
        f"{path.name} is truncated or corrupt after {decoded_seconds:.0f} s." if packets.broke_off else None
    )


def _is_truncated(path: Path, packets: Packets, declared: float, decoded: float) -> bool:
    """Transport streams and raw AAC state no end, so a cut shows only where it splits a packet or a frame."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_PEEK)
        file.seek(max(size - _PEEK, 0))
        tail = file.read()
    if head.startswith(b"RIFF"):
        stated = int.from_bytes(head[4:8], "little")
        return size + 1024 < stated and all(abs(stated - mark) > 256 for mark in _UNKNOWN_LENGTHS)
    match packets.container:
        case "wav" if head[12:16] == b"ds64":
            return size + 1024 < int.from_bytes(head[20:28], "little", signed=True)
        case "w64":
            return size + 1024 < int.from_bytes(head[16:24], "little") < 2**62
        case "asf" if (properties := head.find(_ASF_FILE_PROPERTIES)) >= 0:
            return size + 1024 < int.from_bytes(head[properties + 40 : properties + 48], "little")
        case "ogg":
            # Browsers' recorders omit the end-of-stream flag, so only a page cut in the middle counts.
            page = tail[tail.rfind(b"OggS\0") :]
            return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
        case "mpegts":
            return packets.last_is_bad or not _ends_on_a_packet(tail)
        case "aac":
            return packets.last_is_bad
        case "mp3" if b"Xing" not in head and b"Info" not in head:
            # With no header, the length is FFmpeg's guess.
            return False
    return decoded < declared - _SLACK.get(packets.container, max(0.5, 0.01 * declared))


def _ends_on_a_packet(tail: bytes) -> bool:
    """Packets are 188 bytes that open with "G". Camcorders put 4 more before each, and broadcasts 16 after."""
    marks = (tail[-last::-size][:4] for size, last in ((188, 188), (192, 188), (204, 204)))
    return any(set(found) == set(b"G") for found in marks)
