; RUN: split-file %s %t
; RUN: not picket-opt %t/computed.ll --verify-calls 2>&1 | FileCheck %t/computed.ll
; RUN: not picket-opt %t/short.ll --verify-calls 2>&1 | FileCheck %t/short.ll
; RUN: not picket-opt %t/real.ll --verify-calls 2>&1 | FileCheck %t/real.ll
; RUN: not picket-opt %t/unknown.ll --verify-calls 2>&1 | FileCheck %t/unknown.ll

;--- computed.ll
; CHECK: wrong call of 'picket.barrier' in 'k': 'who' must be a constant of at most 4
declare void @picket.barrier(i32, i32, i32, i32)
define void @k(i32 %who) {
  call void @picket.barrier(i32 %who, i32 2, i32 1, i32 0)
  ret void
}

;--- short.ll
; CHECK: it must have 2 operands
declare i64 @picket.query(i32)
define void @k() {
  call i64 @picket.query(i32 0)
  ret void
}

;--- real.ll
; CHECK: this operation needs an integer
declare float @picket.collective.f32(i32, i32, i32, float, i32, i32)
define void @k() {
  call float @picket.collective.f32(i32 6, i32 2, i32 9, float 1.0, i32 0, i32 0)
  ret void
}

;--- unknown.ll
; CHECK: kernel IR has no such operation
declare void @picket.teleport()
define void @k() {
  call void @picket.teleport()
  ret void
}
