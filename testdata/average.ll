; A callable function with a loop whose trip count differs between lanes, for gcn-compile.
target triple = "amdgcn-amd-amdhsa"

define float @average(ptr addrspace(1) %values, i32 %count) {
entry:
  %is_empty = icmp eq i32 %count, 0
  br i1 %is_empty, label %done, label %loop

loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %address = getelementptr float, ptr addrspace(1) %values, i32 %index
  %value = load float, ptr addrspace(1) %address
  %total = fadd float %sum, %value
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %divide

divide:
  %divisor = uitofp i32 %count to float
  %mean = fdiv float %total, %divisor
  br label %done

done:
  %result = phi float [ 0.0, %entry ], [ %mean, %divide ]
  ret float %result
}

define amdgpu_kernel void @double_each(ptr addrspace(1) %values) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr i64, ptr addrspace(1) %values, i32 %lane
  %value = load i64, ptr addrspace(1) %address
  %twice = add i64 %value, %value
  store i64 %twice, ptr addrspace(1) %address
  ret void
}
