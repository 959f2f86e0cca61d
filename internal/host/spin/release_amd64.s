//go:build !race

#include "textflag.h"

// func release(held *atomic.Bool)
TEXT ·release(SB), NOSPLIT, $0-8
	MOVQ held+0(FP), AX
	MOVL $0, (AX)
	RET
