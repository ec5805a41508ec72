"""Reads object files, to compare them and to find the plugin's notes."""

import collections
import pathlib
import struct

SHT_RELA, SHT_NOBITS = 4, 8
BOOKKEEPING = {0, 2, 3, 17, 18}  # the null section, symbol and string tables, and groups

# The last repeats the command line.
OWN_SECTIONS = (b".debug.perfmodel", b".note.perfmodel", b"lto_.opts")

SECTION_HEADER = "<IIQQQQIIQQ"
Section = collections.namedtuple(
    "Section", "name kind flags address offset size link info alignment entry_size")


class Elf:
    """The sections of a little-endian ELF64 object."""

    def __init__(self, path: pathlib.Path) -> None:
        self.image = path.read_bytes()
        start, = struct.unpack_from("<Q", self.image, 0x28)
        count, names = struct.unpack_from("<HH", self.image, 0x3c)
        first = Section(*struct.unpack_from(SECTION_HEADER, self.image, start))
        self.sections = [Section(*struct.unpack_from(SECTION_HEADER, self.image, start + 64 * i))
                         for i in range(count or first.size)]
        self.names = self.sections[first.link if names == 0xffff else names]

    def text(self, table: Section, offset: int) -> bytes:
        return self.image[table.offset + offset:self.image.index(0, table.offset + offset)]

    def name(self, section: Section) -> bytes:
        return self.text(self.names, section.name)

    def symbol(self, table: Section, number: int) -> object:
        name, info, _, home, value, size = struct.unpack_from("<IBBHQQ", self.image,
                                                              table.offset + 24 * number)
        section = self.name(self.sections[home]) if 0 < home < len(self.sections) else home
        return self.text(self.sections[table.link], name), info, section, value, size

    def contents(self, section: Section) -> bytes:
        return self.image[section.offset:section.offset + section.size]

    def meaning(self, section: Section) -> object:
        """Returns what SECTION holds; symbols by name, since adding a section renumbers them."""
        if section.kind != SHT_RELA:
            return section.size if section.kind == SHT_NOBITS else self.contents(section)
        symbols = self.sections[section.link]
        return [(where, info & 0xffffffff, self.symbol(symbols, info >> 32), addend)
                for where, info, addend in struct.iter_unpack("<QQq", self.contents(section))]


def code_of(path: pathlib.Path) -> list[object]:
    """Returns the sections and relocations of an object, all but the plugin's notes."""
    elf = Elf(path)
    return [(elf.name(section), section.flags, section.alignment, elf.meaning(section))
            for section in elf.sections
            if section.kind not in BOOKKEEPING and not elf.name(section).endswith(OWN_SECTIONS)]


def note_sections(path: pathlib.Path) -> list[bytes]:
    """Returns the sections with the full notes."""
    elf = Elf(path)
    return [elf.contents(section) for section in elf.sections
            if elf.name(section) == OWN_SECTIONS[0]]
