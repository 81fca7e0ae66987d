module programs

go 1.18

require rocprofsys/causal v0.0.0

replace rocprofsys/causal => ../../../../../progress-points/go
