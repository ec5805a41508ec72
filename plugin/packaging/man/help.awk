# Turns the help of the tool or the plugin into man macros.

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  return "\\&" text
}

function paragraph(text) {
  if (!in_paragraph && NR > 1)
    print ".PP"
  print escaped(text)
  in_paragraph = 1
}

/^$/ || /^Options:$/ {
  in_paragraph = 0
  next
}

/^usage: / {
  print ".SS " escaped($3)
  print "\\fB" escaped(substr($0, 8)) "\\fR"
  in_paragraph = 0
  next
}

# What a command is for.
/^      / {
  sub(/^ +/, "")
  paragraph(toupper(substr($0, 1, 1)) substr($0, 2) ".")
  next
}

# A term ends at two spaces.  One that fills its column is an option and a value, or one word.
/^  [^ ]/ && !/^  -[A-Za-z] is / {
  line = substr($0, 3)
  if (match(line, /  +/) || match(line, /^--[^ ]+ [^ ]+ /) || match(line, /^[^ ]+ /)) {
    term = substr(line, 1, RSTART + RLENGTH - 1)
    sub(/ +$/, "", term)
    print ".TP\n\\fB" escaped(term) "\\fR\n" escaped(substr(line, RSTART + RLENGTH))
    in_paragraph = 0
    next
  }
}

{
  sub(/^ +/, "")
  paragraph($0)
}
