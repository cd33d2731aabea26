; Passes run in the order given, and a name that is not in the table is refused.
; RUN: picket-opt %s --llvm=sroa --llvm=instsimplify | FileCheck %s
; RUN: not picket-opt %s --no-such-pass 2>&1 | FileCheck %s --check-prefix=USAGE

; CHECK-LABEL: @three
; CHECK-NEXT: ret i32 3
; USAGE: usage: picket-opt
; USAGE: --llvm
define i32 @three() {
  %slot = alloca i32
  store i32 1, ptr %slot
  %one = load i32, ptr %slot
  %sum = add i32 %one, 2
  ret i32 %sum
}
