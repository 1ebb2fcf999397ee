// A plugin for `opt` that changes nothing, and reports what each pass changed. relive builds it on first use.
//
// Its records go to standard error, between whatever `opt` says. NUL starts each and ends each field:
//
//   R pass unit                  a pass starts, or goes on after one that it ran
//   W pass unit text             the whole module, at the start or after a pass
//   S pass unit removed text     the symbols that a pass removed, and those that it may have changed

#include "changes.h"

#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace relive {
namespace {

void send(std::initializer_list<StringRef> fields) {
  std::string record(1, '\0');
  for (StringRef field : fields)
    record.append(field.data(), field.size()).push_back('\0');
  errs() << record;
}

/// A pass that has started and not ended.
struct Running {
  enum Scope { OfModule, OfComponent, OfFunction };

  std::string pass, unit;
  Scope scope = OfModule;
  /// They are noted at the start, since the pass may delete the loop or component that leads to them.
  SmallVector<WeakVH, 1> functions;
  /// Whether it only runs other passes.
  bool isManager = false;
};

class Observer {
public:
  void start(StringRef pass, const Any &unit) {
    Running next;
    next.pass = pass.str();
    for (StringRef word : {"PassManager", "Adaptor", "Wrapper", "Repeated"})
      next.isManager |= pass.contains(word);
    locate(next, unit);
    // A pass that runs others may do work of its own in between, and so does the pass manager.
    bool isSeen = lastSeen && next.scope == lastSeen->scope && next.functions == lastSeen->functions;
    if (!next.isManager && !isSeen)
      report(next, worker() ? StringRef(worker()->pass) : "PassManager", "", false);
    lastSeen.reset();
    if (!next.isManager)
      send({"R", next.pass, next.unit});
    running.push_back(std::move(next));
  }

  void end(const PreservedAnalyses &preserved) {
    if (running.empty())
      return;
    auto ended = std::make_unique<Running>(running.pop_back_val());
    lastSeen.reset();
    if (!ended->isManager) {
      bool claimsChange = !preserved.areAllPreserved() && !StringRef(ended->pass).contains("InvalidateAnalysis");
      report(*ended, ended->pass, ended->unit, claimsChange);
      lastSeen = std::move(ended);
    } else if (running.empty()) {
      report(*ended, "PassManager", "", false);
      lastSeen = std::move(ended);
    }
    if (const Running *outer = worker())
      send({"R", outer->pass, outer->unit});
  }

private:
  const Module *module = nullptr;
  Changes changes;
  SmallVector<Running, 8> running;
  /// The pass that has just ended, if nothing can have happened since its work was looked at.
  std::unique_ptr<Running> lastSeen;

  /// The innermost pass that does work of its own.
  const Running *worker() const {
    auto found = find_if(reverse(running), [](const Running &it) { return !it.isManager; });
    return found == running.rend() ? nullptr : &*found;
  }

  void locate(Running &next, const Any &unit) {
    auto add = [&](Running::Scope scope, const Function &function) {
      // A pass may run others on a scratch module of its own.
      if (function.getParent() != module)
        return;
      next.scope = scope;
      next.functions.emplace_back(const_cast<Function *>(&function));
    };
    if (auto *function = any_cast<const Function *>(&unit)) {
      next.unit = (*function)->getName().str();
      add(Running::OfFunction, **function);
    } else if (auto *loop = any_cast<const Loop *>(&unit)) {
      const Function &function = *(*loop)->getHeader()->getParent();
      next.unit = ("loop %" + (*loop)->getName() + " in function " + function.getName()).str();
      add(Running::OfFunction, function);
    } else if (auto *component = any_cast<const LazyCallGraph::SCC *>(&unit)) {
      for (const LazyCallGraph::Node &node : **component) {
        next.unit += (next.unit.empty() ? "(" : ", ") + node.getFunction().getName().str();
        add(Running::OfComponent, node.getFunction());
      }
      next.unit += ")";
    } else if (auto *whole = any_cast<const Module *>(&unit)) {
      next.unit = "[module]";
      module = module ? module : *whole;
    }
  }

  void report(const Running &where, StringRef pass, StringRef unit, bool claimsChange) {
    if (!module)
      return;
    Change change = where.scope == Running::OfModule
                        ? changes.anywhere(*module)
                        : changes.near(*module, where.functions, where.scope == Running::OfComponent, claimsChange);
    if (change.kind == Change::Whole)
      send({"W", pass, unit, change.text});
    else if (change.kind == Change::Symbols)
      send({"S", pass, unit, change.removed, change.text});
  }
};

void observe(PassBuilder &builder) {
  PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks();
  if (!callbacks)
    return;
  // It is never destroyed, since its handles must not outlive the context that `opt` may or may not free.
  auto *observer = new Observer;
  callbacks->registerBeforeNonSkippedPassCallback(
      [=](StringRef pass, const Any &unit) { observer->start(pass, unit); });
  callbacks->registerAfterPassCallback(
      [=](StringRef, const Any &, const PreservedAnalyses &kept) { observer->end(kept); });
  callbacks->registerAfterPassInvalidatedCallback(
      [=](StringRef, const PreservedAnalyses &kept) { observer->end(kept); });
}

} // namespace
} // namespace relive

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "relive", "1", relive::observe};
}
