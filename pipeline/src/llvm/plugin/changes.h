// Finds what has changed in a module since it was last printed.

#pragma once

#include "printer.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/TypeFinder.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/IR/ValueSymbolTable.h"

namespace relive {

struct Change {
  enum Kind { None, Symbols, Whole } kind = None;
  /// The names of the symbols that are gone, a line each.
  std::string removed;
  /// The symbols that are new or may differ, or else the whole module.
  std::string text;
};

class Changes {
public:
  /// Looks at all of the module.
  Change anywhere(const Module &module) {
    Survey found = survey(module);
    for (const GlobalValue &symbol : module.global_values()) {
      const Known &old = known[&symbol];
      found.renumbers |= !old.spelled.empty() && old.name != symbol.getName();
      if (old.deep != Hash::deep(symbol))
        found.changed.insert(&symbol);
    }
    found.renumbers |= !printer || printer->settings() != settings || printer->hasStaleNode();
    return print(module, found);
  }

  /// Looks at `functions`. If they have changed, or a pass `claimsChange`, it also looks at the outside of
  /// every symbol, and `withCallers` at the bodies of their callers. What a pass does further afield,
  /// which LLVM forbids, is found when that function or the module is next looked at.
  Change near(const Module &module, ArrayRef<WeakVH> functions, bool withCallers, bool claimsChange) {
    auto differs = [&](const Value *value) {
      auto *function = cast_or_null<Function>(value);
      return !function || known[function].deep != Hash::deep(*function);
    };
    if (!claimsChange && namedCount == module.getValueSymbolTable().size() && none_of(functions, differs))
      return {};
    Survey found = survey(module);
    // Other functions, and metadata, may have been made to use the new or to let go of the old.
    if (!printer || found.addsCode || !removed.empty())
      return anywhere(module);
    SmallPtrSet<const Function *, 8> callers;
    for (const Value *value : functions) {
      auto *function = cast_or_null<Function>(value);
      if (!function || !function->getParent())
        continue;
      if (differs(function))
        found.changed.insert(function);
      for (const User *user : function->users()) {
        auto *call = dyn_cast<Instruction>(user);
        if (withCallers && call && call->getParent() && call->getFunction() &&
            callers.insert(call->getFunction()).second && differs(call->getFunction()))
          found.changed.insert(call->getFunction());
      }
    }
    return print(module, found);
  }

private:
  /// A symbol as it was last printed.
  struct Known {
    /// Null once it is deleted, after which another symbol may take its address.
    WeakVH handle;
    std::string name, spelled;
    uint64_t shallow = 0, deep = 0, lastSurvey = 0;
    bool namesBlock = false, hasNamedBlock = false;
  };

  struct Survey {
    SetVector<const GlobalValue *> changed;
    bool addsCode = false;
    /// Whether text that was printed before may name things wrongly now.
    bool renumbers = false;
  };

  std::unique_ptr<Printer> printer;
  DenseMap<const GlobalValue *, Known> known;
  std::vector<std::string> removed;
  std::string settings;
  uint64_t surveys = 0;
  unsigned namedCount = 0;
  bool hasUnnamedTypes = false;

  /// Finds the symbols that are new or gone, or differ on the outside.
  Survey survey(const Module &module) {
    Survey found;
    size_t count = 0;
    ++surveys;
    auto visit = [&](const GlobalValue &symbol) {
      Known &old = known[&symbol];
      if (!old.handle) {
        forget(old);
        found.addsCode |= isa<Function>(symbol) && !symbol.isDeclaration();
      }
      if (!old.handle || old.shallow != Hash::shallow(symbol)) {
        found.changed.insert(&symbol);
        found.renumbers |= old.handle ? old.name != symbol.getName() : !symbol.hasName();
      }
      old.lastSurvey = surveys;
      ++count;
    };
    for_each(module.globals(), visit);
    for_each(module.aliases(), visit);
    for_each(module.ifuncs(), visit);
    for_each(module.functions(), visit);
    if (count != known.size()) {
      std::vector<const GlobalValue *> gone;
      for (auto &entry : known)
        if (entry.second.lastSurvey != surveys)
          gone.push_back(entry.first);
      for (const GlobalValue *symbol : gone) {
        forget(known[symbol]);
        known.erase(symbol);
      }
    }
    found.renumbers |= any_of(removed, [](const std::string &name) { return isDigit(name[1]); });
    return found;
  }

  void forget(Known &old) {
    if (!old.spelled.empty())
      removed.push_back(old.spelled);
    old = {};
  }

  Change print(const Module &module, Survey &found) {
    namedCount = module.getValueSymbolTable().size();
    if (!found.renumbers && found.changed.empty() && removed.empty())
      return {};
    if (found.renumbers || hasUnnamedTypes)
      return whole(module);
    // A `blockaddress` changes when its block is deleted, or gets another number.
    if (any_of(found.changed, [&](const GlobalValue *it) { return known[it].hasNamedBlock; }))
      for (const GlobalValue &symbol : module.global_values())
        if (known[&symbol].namesBlock)
          found.changed.insert(&symbol);
    print(found.changed.getArrayRef());
    std::string text = printer->take();
    if (printer->isLost)
      return whole(module);
    return {Change::Symbols, join(std::exchange(removed, {}), "\n"), text};
  }

  void remember(ArrayRef<const GlobalValue *> symbols) {
    for (const GlobalValue *symbol : symbols) {
      Known &now = known[symbol];
      now.handle = const_cast<GlobalValue *>(symbol);
      now.name = symbol->getName().str();
      now.spelled = printer->introduce(*symbol);
      now.shallow = Hash::shallow(*symbol);
      now.deep = Hash::deep(*symbol);
      auto *function = dyn_cast<Function>(symbol);
      now.hasNamedBlock = function && any_of(*function, [](auto &it) { return it.hasAddressTaken(); });
    }
  }

  void print(ArrayRef<const GlobalValue *> symbols) {
    remember(symbols);
    for (const GlobalValue *symbol : symbols)
      known[symbol].namesBlock = printer->symbol(*symbol);
  }

  /// Starts again, with new numbers.
  Change whole(const Module &module) {
    printer = std::make_unique<Printer>(module);
    settings = printer->settings();
    removed.clear();
    // LLVM numbers these by their use in the whole module.
    TypeFinder types;
    types.run(module, false);
    hasUnnamedTypes = any_of(types, [](auto *it) { return !it->isLiteral() && !it->hasName(); });
    std::vector<const GlobalValue *> symbols;
    for (const GlobalValue &symbol : module.global_values())
      symbols.push_back(&symbol);
    std::stable_partition(symbols.begin(), symbols.end(), [](auto *it) { return !isa<Function>(it); });
    if (hasUnnamedTypes) {
      remember(symbols);
      return {Change::Whole, "", printed([&](raw_ostream &out) { module.print(out, nullptr); })};
    }
    print(symbols);
    printer->newNodes();
    return {Change::Whole, "", settings + printer->take()};
  }
};

} // namespace relive
