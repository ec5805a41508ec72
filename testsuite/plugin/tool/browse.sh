#!/bin/bash
# Opens a page in headless Chromium, offline, with a script added to its end, and prints what that
# script has put into the element "result".
#
# usage: browse.sh PAGE SCRIPT [CHROMIUM-OPTION...]
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
{ cat "$1" && echo '<pre id="result"></pre><script>' && cat "$2" && echo '</script>'; } >"$folder/page.html"
# The sandbox does not work for root or in most containers, and the page is our own.
HOME=$folder chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
  --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1440,900 \
  --dump-dom "${@:3}" "file://$folder/page.html" 2>/dev/null |
  sed -n 's/.*<pre id="result">\(.*\)<\/pre>.*/\1/p'
