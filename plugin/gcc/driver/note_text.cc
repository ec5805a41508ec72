/* ELF notes as assembler directives.  A directive costs the assembler as much as 30 bytes of a
   string, so headers and padding are in the strings too, and neighbours share a section switch. */
#include "gcc/driver/notes.h"

#include "gcc/common/options.h"

namespace {

const size_t bytes_per_line = 1024;

/* Returns which bytes of a string need an escape.  Each costs the assembler three times as much as
   a plain byte, so only assembly that the user keeps is printable. */
const bool *escaped_bytes() {
  static bool escaped[256];
  if (!escaped[0]) {
    bool kept = pm_driver_may_have_p("'-S'") || pm_driver_may_have_p("'-save-temps");
    for (int byte = 0; byte < 256; byte++)
      escaped[byte] = strchr("\n\r\"\\", byte) || (kept && !ISPRINT(byte));
  }
  return escaped;
}

/* Writes the escape for BYTE at NEXT, and returns its end. */
char *put_escape(char *next, unsigned char byte, bool before_digit) {
  *next++ = '\\';
  if (byte == '"' || byte == '\\' || byte == '\n' || byte == '\r') {
    *next++ = byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte;
    return next;
  }
  for (int shift = byte || before_digit ? 6 : 0; shift >= 0; shift -= 3)
    *next++ = '0' + (byte >> shift & 7);
  return next;
}

/* A line ends only after an escape.  The NUL after the BYTES ends the last run without one. */
void add_string(pm_text *out, const pm_text &bytes) {
  const bool *escaped = escaped_bytes();
  const unsigned char *at = reinterpret_cast<unsigned char *>(bytes.bytes), *end = at + bytes.size;
  char *next = pm_text_room(out, 5 * bytes.size + 32);
  while (at < end) {
    next = stpcpy(next, "\t.ascii \"");
    for (const char *full = next + bytes_per_line; next < full; at++) {
      for (unsigned char byte; !escaped[byte = *at]; at++)
        *next++ = byte;
      if (at == end)
        break;
      next = put_escape(next, *at, ISDIGIT(at[1]));
    }
    next = stpcpy(next, "\"\n");
  }
  out->size = next - out->bytes;
}

} // namespace

void pm_note_writer::flush() {
  if (waiting.size)
    add_string(&out, waiting);
  waiting.size = 0;
}

void pm_note_writer::leave() {
  flush();
  pm_text_add(&out, entered ? "\t.popsection\n" : "");
  entered = false;
}

/* The debug section is no SHT_NOTE: GNU ld would keep all the code that its anchors point to. */
void pm_note_writer::enter(const pm_note_home &next) {
  if (entered && next.with_debug_information == home.with_debug_information &&
      pm_equal(next.group, home.group))
    return;
  leave();
  home = next;
  entered = true;
  for (const char *part :
       {"\t.pushsection ", home.with_debug_information ? PM_DEBUG_SECTION : PM_NOTE_SECTION,
        home.group ? ",\"G\"" : ",\"\"", home.with_debug_information ? ",%progbits" : ",%note",
        home.group ? "," : "", home.group ? home.group : "",
        home.group && home.comdat ? ",comdat" : "", "\n\t.balign 4\n"})
    pm_text_add(&out, part);
}

void pm_note_writer::add_word(uint32_t word) {
  unsigned char bytes[4];
  for (int i = 0; i < 4; i++)
    bytes[BYTES_BIG_ENDIAN ? 3 - i : i] = word >> 8 * i;
  pm_text_append(&waiting, bytes, sizeof bytes);
}

void pm_note_writer::open(const pm_note_home &where, pm_note_type type, size_t bytes) {
  enter(where);
  add_word(sizeof PM_NOTE_OWNER);
  add_word(bytes);
  add_word(type);
  pm_text_append(&waiting, PM_NOTE_OWNER "\0\0", sizeof PM_NOTE_OWNER + 2);
}

void pm_note_writer::add_directives(const char *text) {
  flush();
  pm_text_add(&out, text);
}

pm_text pm_note_writer::add(const pm_note_home &where, pm_note_type type, const void *record) {
  pm_text descriptor = pm_note_write(out.arena, type, record);
  open(where, type, descriptor.size);
  pm_text_room(&waiting, descriptor.size + 64); /* and the notes that mostly follow */
  pm_text_append(&waiting, descriptor.bytes, descriptor.size);
  pm_text_append(&waiting, "\0\0\0", -descriptor.size % 4);
  return descriptor;
}

const char *pm_note_writer::finish() {
  leave();
  return out.bytes;
}
