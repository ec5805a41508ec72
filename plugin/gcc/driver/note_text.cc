/* ELF notes as assembler directives. */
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

/* A line ends only after an escape.  The NUL after the BYTES ends the last run without one. */
void add_bytes(pm_text *out, const pm_text &bytes) {
  const bool *escaped = escaped_bytes();
  const unsigned char *at = reinterpret_cast<unsigned char *>(bytes.bytes), *end = at + bytes.size;
  char *next = pm_text_room(out, 5 * bytes.size + 32);
  while (at < end) {
    next = stpcpy(next, "\t.ascii \"");
    for (const char *full = next + bytes_per_line; next < full;) {
      for (unsigned char byte; !escaped[byte = *at]; at++)
        *next++ = byte;
      if (at == end)
        break;
      *next++ = '\\';
      for (int shift = 6; shift >= 0; shift -= 3)
        *next++ = '0' + (*at >> shift & 7);
      at++;
    }
    next = stpcpy(next, "\"\n");
  }
  out->size = next - out->bytes;
}

/* The debug section is no SHT_NOTE: GNU ld would keep all the code that its anchors point to. */
void open_note(pm_text *out, const pm_note_home &home, pm_note_type type, size_t bytes) {
  pm_text_format(out,
                 "\t.pushsection %s,\"%s\",%%%s%s%s%s\n\t.balign 4\n"
                 "\t.4byte %zu, %zu, %d\n\t.asciz \"" PM_NOTE_OWNER "\\0\\0\"\n",
                 home.with_debug_information ? PM_DEBUG_SECTION : PM_NOTE_SECTION,
                 home.group ? "G" : "", home.with_debug_information ? "progbits" : "note",
                 home.group ? "," : "", home.group ? home.group : "",
                 home.group && home.comdat ? ",comdat" : "", sizeof PM_NOTE_OWNER, bytes, type);
}

void close_note(pm_text *out) {
  pm_text_add(out, "\t.balign 4\n\t.popsection\n");
}

} // namespace

void pm_add_raw_note(pm_text *out, const pm_note_home &home, pm_note_type type,
                     const pm_text &directives, size_t bytes) {
  open_note(out, home, type, bytes);
  pm_text_append(out, directives.bytes, directives.size);
  close_note(out);
}

pm_text pm_add_note(pm_text *out, const pm_note_home &home, pm_note_type type, const void *record) {
  pm_text descriptor = pm_note_write(out->arena, type, record);
  open_note(out, home, type, descriptor.size);
  add_bytes(out, descriptor);
  close_note(out);
  return descriptor;
}
