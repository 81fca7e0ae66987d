module rocprofsys/causal

go 1.18
