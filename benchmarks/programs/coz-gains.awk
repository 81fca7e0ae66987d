# Reads a .coz file with one location and one throughput point. Prints each speedup with its gain, both in percent.
BEGIN { FS = "\t" }

function field(name,    i) {
    for (i = 2; i <= NF; i++) if (index($i, name "=") == 1) return substr($i, length(name) + 2)
}

$1 == "experiment" {
    speedup = int(100 * field("speedup") + 0.5)
    duration[speedup] += field("duration")
}

$1 == "throughput-point" { visits[speedup] += field("delta") }

END {
    for (speedup = 1; speedup <= 100; speedup++) {
        if (visits[0] && visits[speedup]) {
            printf "%d %.1f\n", speedup, 100 * (1 - duration[speedup] / visits[speedup] / (duration[0] / visits[0]))
        }
    }
}
