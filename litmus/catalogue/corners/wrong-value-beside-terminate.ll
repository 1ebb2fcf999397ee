; A call of `std::terminate`, as in every `noexcept` function, does not excuse a wrong result.
; EXPECT: langref refuted

define i8 @src(i1 noundef %fails) {
  br i1 %fails, label %stop, label %done
stop:
  call void @_ZSt9terminatev() noreturn nounwind
  unreachable
done:
  ret i8 1
}

define i8 @tgt(i1 noundef %fails) {
  br i1 %fails, label %stop, label %done
stop:
  call void @_ZSt9terminatev() noreturn nounwind
  unreachable
done:
  ret i8 2
}

declare void @_ZSt9terminatev()
