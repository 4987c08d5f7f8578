#!/bin/sh
# Copies the licences of all that the archive bundles into the folder $1.
set -eu
out=$1

copy() { # name, folder
  mkdir -p "$out/$1"
  find "$2" -maxdepth 1 -type f \( -iname '*licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec install -m 644 {} "$out/$1" \;
  [ -n "$(ls "$out/$1")" ] || { echo "$1 has no licence file" >&2; exit 1; }
}

copy go "$(go env GOROOT)"
copy htmx static
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/web | sort -u | while read -r name folder; do
  copy "$name" "$folder"
done

# The engine is under the same licence as its Go client, whose copy of the text serves for both.
mkdir -p "$out/chdb"
install -m 644 "$out/github.com/ClickHouse/clickhouse-go/v2/LICENSE" "$out/chdb/LICENSE"
cat >"$out/chdb/NOTICE" <<'TEXT'
libchdb is chDB (https://github.com/chdb-io/chdb), which embeds ClickHouse (https://github.com/ClickHouse/ClickHouse).
Both are under the Apache License 2.0, and are bundled unchanged. Their sources name the libraries within them, and those licences.
TEXT
