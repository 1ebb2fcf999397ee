; </pre></script><script>document.title = "broken"</script> ``` @everyone
define void @"src_<img src=x onerror=alert(1)>\1B[2J"(i1 noundef %"a|b`c") {
"<b>entry</b>":
  %"</text><script>alert(2)</script>" = alloca i8
  call void @llvm.lifetime.start.p0(ptr %"</text><script>alert(2)</script>")
  br i1 %"a|b`c", label %"x\0A```\0A# heading", label %done
"x\0A```\0A# heading":
  store i8 1, ptr %"</text><script>alert(2)</script>"
  br label %done
done:
  ret void
}

define void @"tgt_<img src=x onerror=alert(1)>\1B[2J"(i1 noundef %"a|b`c") {
"<b>entry</b>":
  %"</text><script>alert(2)</script>" = alloca i8
  call void @llvm.lifetime.start.p0(ptr %"</text><script>alert(2)</script>")
  br i1 %"a|b`c", label %"x\0A```\0A# heading", label %done
"x\0A```\0A# heading":
  call void @llvm.lifetime.end.p0(ptr %"</text><script>alert(2)</script>")
  store i8 1, ptr %"</text><script>alert(2)</script>"
  br label %done
done:
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
