/* The routines by which a program reads its parameters, and writes its results.  Files open, and
   reading succeeds, unless the program has a loop that waits for it to fail. */
#include "program/effects/library.h"

#include <string.h>

enum {
  /* Of gfortran's block for a statement of input: its flags come first. */
  FORTRAN_STATUS_OFFSET = 40,
  FORTRAN_BLOCK_BYTES = 512,
};

static void return_input(pm_errand *errand) {
  errand->result = pm_some_input();
}

/* With `first`, that argument points to where it says how far it has read. */
static void return_number(pm_errand *errand) {
  pm_set_pointee(errand, errand->effect->first, PM_POINTER_TYPE, pm_some_input());
  errand->result = pm_raw_input(errand->c, NULL);
}

static void open_file(pm_errand *errand) {
  uint32_t file = pm_new_object(errand->c, (pm_object){PM_OBJECT_STATIC, .bytes = 1});
  errand->c->holdings.at[file].fed = true;
  errand->result = pm_pointer(file, 0);
}

/* Returns the name of the variable that the argument at POSITION points to, or NULL. */
static const char *name_at(const pm_errand *errand, int position) {
  const pm_counter *c = errand->c;
  pm_value address = pm_argument(errand, position);
  const pm_object *object = &c->trace.objects.at[address.object];
  pm_indices operands = errand->call->statement->operands;
  const pm_statement *own =
      &pm_present_skeleton(c)
           ->statements.at[position < (int)operands.count ? operands.at[position] : 0];
  if (own->op == PM_OP_ADD && own->name && own->value)
    return own->name;
  return !address.whole && object->kind != PM_OBJECT_HEAP && object->bytes <= sizeof(double)
             ? object->name
             : NULL;
}

/* The argument at POSITION points to a number of BYTES that is read. */
static void read_number(pm_errand *errand, int position, int64_t bytes) {
  pm_value address = pm_argument(errand, position);
  if (!address.object || address.traits & PM_IS_ESTIMATE)
    pm_lose_input(errand->c);
  else if (bytes > 0 && bytes <= 2 * (int64_t)sizeof(double))
    pm_store(errand->c, address, PM_TYPE(PM_INT, bytes),
             pm_raw_input(errand->c, name_at(errand, position)));
}

static void read_text(pm_errand *errand, int position, pm_value bytes) {
  pm_fill(errand->c, pm_argument(errand, position), pm_known_p(&bytes) ? bytes : pm_int(1),
          pm_some_input());
}

/* `first` is the position of the format. */
static void scan(pm_errand *errand) {
  const char *format =
      errand->c->holdings.at[pm_argument(errand, errand->effect->first).object].text;
  errand->result = pm_some_input();
  for (int position = errand->effect->first + 1; position < (int)errand->call->count;) {
    format = format ? strchr(format, '%') : NULL;
    const char *sizes = format ? format + 1 + strspn(format + 1, "0123456789*") : "d";
    const char *letter = sizes + strspn(sizes, "hlLqjzt");
    if (!format || (format[1] != '*' && *letter != '%')) {
      if (strchr("sc[", *letter))
        read_text(errand, position++, pm_some_input());
      else
        read_number(errand, position++, letter == sizes ? 4 : *sizes == 'h' ? 2 : 8);
    }
    format = format && *letter ? letter + 1 : NULL;
  }
}

/* `first` is the position of a buffer, and `second` that of its length. */
static void read_line(pm_errand *errand) {
  read_text(errand, errand->effect->first, pm_argument(errand, errand->effect->second));
  errand->result = pm_some_input();
}

static void read_new_line(pm_errand *errand) {
  pm_set_pointee(errand, 0, PM_POINTER_TYPE, pm_some_input());
  pm_set_pointee(errand, 1, PM_LONG_TYPE, pm_some_input());
  errand->result = pm_some_input();
}

/* `first` is the position of a buffer, which its length follows; with `second`, in two factors. */
static void read_bytes(pm_errand *errand) {
  int position = errand->effect->first;
  pm_value bytes = pm_argument(errand, position + 1);
  if (errand->effect->second > 0)
    bytes = pm_times(errand->c, bytes, pm_argument(errand, position + 2));
  errand->result = errand->effect->second > 0 && !errand->c->loops
                       ? pm_argument(errand, position + 2)
                       : pm_some_input();
  if (bytes.kind == PM_WHOLE && bytes.whole <= (int64_t)sizeof(double))
    read_number(errand, position, bytes.whole);
  else /* the members of a header are parameters, and the elements of an array are data */
    pm_fill(errand->c, pm_argument(errand, position), bytes,
            bytes.traits & PM_IS_LITERAL || !bytes.doubts ? pm_raw_input(errand->c, NULL)
                                                          : pm_unknown_value(PM_IS_DATA));
}

static void take_stream(pm_errand *errand) {
  errand->result = pm_argument(errand, 0);
  errand->c->holdings.at[errand->result.object].fed = errand->result.object;
}

/* The mangled name of operator>> ends in the type, with or without a template. */
static void extract(pm_errand *errand) {
  const char *name = errand->record->name, *instance = strstr(name, "extractI");
  int type = instance ? instance[strlen("extractI")] : name[strlen(name) - 1];
  take_stream(errand);
  read_number(errand, 1, strchr("ijf", type) ? 4 : strchr("st", type) ? 2 : type == 'b' ? 1 : 8);
}

/* ---- Fortran ---- */

static void transfer(pm_errand *errand) {
  pm_value kind = pm_argument(errand, 2);
  read_number(errand, 1, kind.kind == PM_WHOLE ? kind.whole : 0);
}

static void transfer_array(pm_errand *errand) {
  pm_fill(errand->c, pm_pointee(errand, 1, PM_POINTER_TYPE), pm_unknown_value(PM_IS_DATA),
          pm_unknown_value(PM_IS_DATA));
}

/* Makes the variable at ADDRESS the parameter NAME, with what it holds as the default. */
static void soften(pm_counter *c, pm_value address, const char *name, pm_type type) {
  pm_type stored = pm_type_at(c, address.object, address.whole);
  type = stored ? stored : type;
  if (!type || PM_TYPE_KIND(type) == PM_POINTER)
    return;
  pm_value value = pm_peek(c, c->memory, address.object, address.whole, type).value;
  if (value.traits & PM_IS_FRESH)
    return;
  pm_store(c, address, type,
           stored && pm_known_p(&value) ? pm_receive(c, value, name, type) : pm_raw_input(c, name));
}

void pm_lose_input(pm_counter *c) {
  PM_EACH(each, c->escaped)
    soften(c, each->address, each->name, 0);
}

/* The arguments are the block, the variable, its name and its kind. */
static void join_namelist(pm_errand *errand) {
  pm_value address = pm_argument(errand, 1), kind = pm_argument(errand, 3);
  const char *name = errand->c->holdings.at[pm_argument(errand, 2).object].text;
  if (name && address.object && address.kind == PM_WHOLE && kind.kind == PM_WHOLE &&
      kind.whole > 1 && kind.whole <= (int64_t)sizeof(double))
    soften(errand->c, address, strrchr(name, '%') ? strrchr(name, '%') + 1 : name,
           PM_TYPE(PM_INT, kind.whole));
}

/* The statement sets its flags and its status; with `first`, all the scalars that it points to. */
static void end_statement(pm_errand *errand) {
  pm_counter *c = errand->c;
  pm_value block = pm_argument(errand, 0);
  int64_t last = errand->effect->first > 0 ? FORTRAN_BLOCK_BYTES : FORTRAN_STATUS_OFFSET;
  for (int64_t at = FORTRAN_STATUS_OFFSET; block.object && at <= last; at += sizeof(int64_t)) {
    pm_value target =
        pm_peek(c, c->memory, block.object, (block.whole & PM_PATCHES) + at, PM_POINTER_TYPE).value;
    if (target.object && c->trace.objects.at[target.object].bytes == sizeof(int32_t) &&
        !c->holdings.at[target.object].text)
      pm_store(c, target, PM_INT_TYPE, pm_some_input());
  }
  pm_set_pointee(errand, 0, PM_INT_TYPE, pm_some_input());
}

/* Its arguments are the buffer `first`, and then scalars that it may set. */
static void get_argument(pm_errand *errand) {
  read_text(errand, errand->effect->first, pm_some_input());
  for (int position = errand->effect->first + 1; position <= errand->effect->second; position++)
    pm_set_pointee(errand, position, PM_INT_TYPE, pm_some_input());
}

/* clang-format off */
const pm_effect pm_input_effects[] = {
  {"atoi atol atoll atof", return_number, -1, -1},
  {"strtol strtoll strtoul strtoull strtod strtof strtold __isoc23_strto*", return_number, 1, -1},
  {"getopt getopt_long getenv feof ferror fgetc getc getchar access _gfortran_iargc",
   return_input, -1, -1},
  {"fopen fopen64 __errno_location", open_file, -1, -1},
  {"scanf __isoc99_scanf __isoc23_scanf", scan, 0, -1},
  {"sscanf fscanf __isoc99_sscanf __isoc99_fscanf __isoc23_sscanf __isoc23_fscanf", scan, 1, -1},
  {"fgets snprintf __snprintf_chk gethostname", read_line, 0, 1},
  {"sprintf __sprintf_chk strcat strncat __strcat_chk", read_line, 0, -1},
  {"_gfortran_transfer_character", read_line, 1, 2},
  {"_gfortran_concat_string _gfortran_adjustl", read_line, 1, -1},
  {"getline getdelim __getdelim", read_new_line, -1, -1},
  {"fread", read_bytes, 0, 1},
  {"read _ZNSi4readE*", read_bytes, 1, 0},
  {"_ZNSirsER* _ZNSi10_M_extract*", extract, -1, -1},
  {"_ZNSo* _ZNSi* _ZStls* _ZSt16__ostream_insert* _ZSt4endl* _ZSt5flush* _ZNSt9basic_ios* "
   "_ZNSt8ios_base* _ZNSt13basic_filebuf* _ZNSt14basic_* _ZNSt7__cxx111*", take_stream, -1, -1},
  {"_gfortran_transfer_integer _gfortran_transfer_real _gfortran_transfer_logical", transfer, -1, -1},
  {"_gfortran_transfer_array", transfer_array, -1, -1},
  {"_gfortran_st_set_nml_var", join_namelist, -1, -1},
  {"_gfortran_st_read_done _gfortran_st_open", end_statement, 0, -1},
  {"_gfortran_st_inquire", end_statement, 1, -1},
  {"_gfortran_get_command_argument_i4 _gfortran_get_environment_variable_i4", get_argument, 1, 3},
  {"_gfortran_getarg_i4", get_argument, 1, 1},
  {"printf fprintf vprintf vfprintf __printf_chk __fprintf_chk puts fputs putchar fputc putc fwrite "
   "write perror _gfortran_st_* _gfortran_transfer_*", pm_change_nothing, -1, -1},
  {"fflush fclose", pm_return_constant, 0, -1},
  {0},
};
/* clang-format on */
