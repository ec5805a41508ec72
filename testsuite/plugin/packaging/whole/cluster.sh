#!/bin/bash
# Runs a command beside the daemons of icecc or distcc, whose files go in ./cluster.  They live in a
# network namespace that has loopback alone, so they find no one and no one finds them.  Needs root.
#
# usage: cluster.sh icecc|distcc COMMAND...
set -euo pipefail
[ "${CLUSTER_ISOLATED-}" ] || CLUSTER_ISOLATED=1 exec unshare --net "$0" "$@"
ip link set lo up
folder=$PWD/cluster
rm -rf "$folder"
trap 'jobs -p | xargs -r kill; wait' EXIT

await() {
  local tries=300
  until "$@" 2>/dev/null; do
    ((tries--)) || { tail "$folder"/*.log >&2 && exit 1; }
    sleep 0.1
  done
}

# icecc_node NAME OPTION...
icecc_node() {
  ICECC_TEST_SOCKET=$folder/$1.socket iceccd -N "$1" -s 127.0.0.1:8765 -b "$folder/$1" -vvv \
    -l "$folder/$1.log" "${@:2}" &
}

start_icecc() {
  install -d -o icecc -g icecc "$folder" "$folder"/{client,server}
  icecc-scheduler -i lo -vvv -l "$folder/scheduler.log" &
  await grep -q 'scheduler ready' "$folder/scheduler.log"
  icecc_node client --no-remote -m 0
  icecc_node server -p 10246 -m 1
  await grep -q 'login client' "$folder/scheduler.log"
  await grep -q 'login server' "$folder/scheduler.log"
  export ICECC_TEST_SOCKET=$folder/client.socket ICECC_TEST_REMOTEBUILD=1 ICECC_PREFERRED_HOST=server
  export ICECC_ENV_COMPRESSION=none ICECC_DEBUG=debug ICECC_LOGFILE=$folder/icecc.log
}

start_distcc() {
  install -d -o distccd "$folder" "$folder/client"
  TMPDIR=$folder distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --user distccd \
    --jobs 1 --log-level info --log-file "$folder/server.log" &
  await grep -q 'listening on' "$folder/server.log"
  export DISTCC_HOSTS=127.0.0.1 DISTCC_DIR=$folder/client
}

"start_$1"
"${@:2}"
