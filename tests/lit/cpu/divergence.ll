; RUN: picket-opt %s --print-divergence --quiet | FileCheck %s

; A phi of constants is varying where lanes that parted meet again, and only there.
; CHECK-LABEL: branches: together
; CHECK:       some: partly
; CHECK:       met: rejoined
; CHECK-NEXT:    %parted: varying
; CHECK:       after: together
; CHECK-NEXT:    %agreed: uniform
define void @branches(i32 %id, i1 %flag) {
branches:
  %low = icmp slt i32 %id, 5
  br i1 %low, label %some, label %met
some:
  br label %met
met:
  %parted = phi i32 [ 1, %some ], [ 2, %branches ]
  br i1 %flag, label %all, label %after
all:
  br label %after
after:
  %agreed = phi i32 [ 1, %all ], [ 2, %met ]
  ret void
}

; The counter of a divergent loop is uniform inside it, and varying once it has left.
; CHECK-LABEL: counting: together
; CHECK:       loop: divergent loop
; CHECK:         %count: uniform
; CHECK:       left: rejoined
; CHECK-NEXT:    %next.lcssa: varying
define void @counting(i32 %id, ptr %out) {
counting:
  br label %loop
loop:
  %count = phi i32 [ 0, %counting ], [ %next, %loop ]
  %next = add i32 %count, 1
  %more = icmp slt i32 %next, %id
  br i1 %more, label %loop, label %left
left:
  store i32 %next, ptr %out
  ret void
}

; Lanes that part inside a loop, but leave it together, do not make it divergent.
; CHECK-LABEL: together: together
; CHECK:       loop: uniform loop
; CHECK:         %index: stride 1
; CHECK:       latch: rejoined
define void @together(i32 %id, i1 %stop, i1 %skip) {
together:
  br label %loop
loop:
  %index = phi i32 [ %id, %together ], [ %next, %latch ]
  br i1 %skip, label %test, label %part
part:
  %low = icmp slt i32 %index, 5
  br i1 %low, label %some, label %latch
some:
  br label %latch
test:
  br i1 %stop, label %left, label %latch
latch:
  %next = add i32 %index, 64
  br label %loop
left:
  ret void
}

; CHECK-LABEL: strides: together
; CHECK-NEXT:  %triple: stride 3
; CHECK-NEXT:  %back: stride -3
; CHECK-NEXT:  %wide: stride -3 unless wrapping
; CHECK-NEXT:  %address: stride -12 unless wrapping
; CHECK-NEXT:  %loaded: varying
; CHECK-NEXT:  %clamped: stride 1 sometimes
; CHECK-NEXT:  %row: stride 0 sometimes
; CHECK-NEXT:  %parity: varying
; CHECK-NEXT:  %scaled: varying
define void @strides(i32 %id, i32 %n, ptr %base) {
strides:
  %triple = mul i32 %id, 3
  %back = sub i32 %n, %triple
  %wide = zext i32 %back to i64
  %address = getelementptr float, ptr %base, i64 %wide
  %loaded = load float, ptr %address
  %clamped = call i32 @llvm.smin.i32(i32 %id, i32 %n)
  %row = udiv i32 %id, %n
  %parity = and i32 %id, 1
  %scaled = mul i32 %id, %n
  ret void
}
