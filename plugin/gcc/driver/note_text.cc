#include "gcc/driver/note_text.h"

namespace {

const size_t bytes_per_line = 256;

void add_bytes(pm_text *out, const pm_text &bytes) {
  for (size_t start = 0; start < bytes.size; start += bytes_per_line) {
    char line[4 * bytes_per_line];
    size_t length = 0;
    for (size_t i = start; i < bytes.size && i < start + bytes_per_line; i++) {
      unsigned char byte = bytes.bytes[i];
      if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
        line[length++] = byte;
        continue;
      }
      line[length++] = '\\';
      for (int shift = 6; shift >= 0; shift -= 3)
        line[length++] = '0' + (byte >> shift & 7);
    }
    pm_text_add(out, "\t.ascii \"");
    pm_text_append(out, line, length);
    pm_text_add(out, "\"\n");
  }
}

} // namespace

/* The debug section is no SHT_NOTE: GNU ld would keep all the code that its anchors point to. */
void pm_add_raw_note(pm_text *out, const pm_note_home &home, pm_note_type type,
                     const pm_text &directives, size_t bytes) {
  pm_text_format(out, "\t.pushsection %s,\"%s\",%%%s",
                 home.with_debug_information ? PM_DEBUG_SECTION : PM_NOTE_SECTION,
                 home.group ? "G" : "", home.with_debug_information ? "progbits" : "note");
  if (home.group)
    pm_text_format(out, ",%s%s", home.group, home.comdat ? ",comdat" : "");
  pm_text_format(
      out, "\n\t.balign 4\n\t.4byte %zu, %zu, %d\n\t.asciz \"" PM_NOTE_OWNER "\"\n\t.balign 4\n",
      sizeof PM_NOTE_OWNER, bytes, type);
  pm_text_append(out, directives.bytes, directives.size);
  pm_text_add(out, "\t.balign 4\n\t.popsection\n");
}

pm_text pm_add_note(pm_text *out, const pm_note_home &home, pm_note_type type, const void *record) {
  pm_text descriptor = pm_note_write(out->arena, type, record);
  pm_text directives = {out->arena, nullptr, 0, 0};
  add_bytes(&directives, descriptor);
  pm_add_raw_note(out, home, type, directives, descriptor.size);
  return descriptor;
}

const char *pm_symbol_name(tree identifier) {
  return IDENTIFIER_POINTER(identifier) + (IDENTIFIER_POINTER(identifier)[0] == '*');
}
