# Makes the runtime's assembly fit to be appended to any unit: its sections become one COMDAT group,
# and its labels get names that GCC does not use.
$1 == ".file" || $1 == ".ident" || $1 == ".arch" || $1 == ".text" || /GNU-stack/ { next }

$1 == ".section" {
  fields = split($2, field, ",")
  flags = fields > 1 ? field[2] : "\"a\""
  type = fields > 2 ? field[3] : field[1] ~ /fini_array/ ? "%fini_array" : "%progbits"
  sub(/"$/, "G\"", flags)
  print "\t.section " field[1] "," flags "," type ",pm_runtime_enter,comdat"
  next
}

{
  gsub(/\.L/, ".Lpm_runtime_")
  print
}
