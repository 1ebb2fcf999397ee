// Prints symbols one at a time. Metadata and attribute groups keep their numbers from one symbol to the
// next, and they, types and comdats are each defined once, with the first symbol that needs them.

#pragma once

#include "hash.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/raw_ostream.h"

namespace relive {

template <typename Print> std::string printed(Print print) {
  std::string text;
  raw_string_ostream out(text);
  print(out);
  out.flush();
  return text;
}

class Printer {
public:
  explicit Printer(const Module &module) : module(module), slots(&module, false) {}

  /// Whether something was printed that has no number, or has a name that `introduce` did not see.
  bool isLost = false;

  /// Makes a symbol known, and gives its name as the text spells it.
  std::string introduce(const GlobalValue &symbol) {
    std::string name = printed([&](raw_ostream &out) { symbol.printAsOperand(out, false, slots); });
    names.insert(name);
    return name;
  }

  /// Prints a symbol, and tells whether its text names a block, which may be another function's.
  bool symbol(const GlobalValue &symbol) {
    if (const Comdat *comdat = symbol.getComdat()) {
      std::string line = printed([&](raw_ostream &out) { comdat->print(out); });
      if (comdatLines[comdat->getName()] != line)
        comdats += comdatLines[comdat->getName()] = line;
    }
    std::string text = printed([&](raw_ostream &out) { symbol.Value::print(out, slots); });
    symbols += resolve(text, groupsOf(symbol)) + '\n';
    return StringRef(text).contains("blockaddress(");
  }

  /// All that belongs to no symbol: the target, the module's assembly and its named metadata.
  std::string settings() {
    Module empty(module.getModuleIdentifier(), module.getContext());
    empty.setSourceFileName(module.getSourceFileName());
    empty.setDataLayout(module.getDataLayout());
    empty.setTargetTriple(module.getTargetTriple());
    empty.setModuleInlineAsm(module.getModuleInlineAsm());
    return printed([&](raw_ostream &out) {
      empty.print(out, nullptr);
      for (const NamedMDNode &list : module.named_metadata())
        list.print(out, slots);
    });
  }

  /// Whether a node that was printed has been changed in place.
  bool hasStaleNode() const {
    return any_of(watched, [](auto &it) { return Hash::of(*it.first) != it.second; });
  }

  /// Defines the nodes that have got a number since the last call.
  void newNodes() {
    ModuleSlotTracker::MachineMDNodeListType found;
    slots.collectMDNodes(found, nodeCount, ~0u);
    llvm::sort(found);
    nodeCount += found.size();
    for (auto &numbered : found) {
      const MDNode *node = numbered.second;
      std::string text = printed([&](raw_ostream &out) { node->print(out, slots, &module); });
      nodes += resolve(text, {}) + '\n';
      // Other debug info has no meaning, so an old state of it does no harm.
      if (isa<MDTuple>(node) || StringRef(text).contains('@'))
        watched.emplace_back(node, Hash::of(*node));
    }
  }

  /// All that was printed since the last call, in an order that LLVM reads.
  std::string take() {
    // LLVM finds the new nodes by going through all of them.
    if (nodesNeeded > nodeCount)
      newNodes();
    std::string text;
    for (std::string *part : {&types, &comdats, &symbols, &groups, &nodes})
      text += std::exchange(*part, {});
    return text;
  }

private:
  const Module &module;
  ModuleSlotTracker slots;
  std::string types, comdats, symbols, groups, nodes;
  StringSet<> names;
  StringMap<std::string> comdatLines;
  DenseSet<const Type *> definedTypes;
  DenseMap<AttributeSet, unsigned> groupNumbers;
  unsigned nodeCount = 0, nodesNeeded = 0;
  std::vector<std::pair<const MDNode *, uint64_t>> watched;

  /// The attributes that the text of a symbol gives as `#N`, in its order.
  static std::vector<AttributeSet> groupsOf(const GlobalValue &symbol) {
    std::vector<AttributeSet> sets;
    auto add = [&](AttributeSet set) {
      if (set.hasAttributes())
        sets.push_back(set);
    };
    if (auto *variable = dyn_cast<GlobalVariable>(&symbol))
      add(variable->getAttributes());
    if (auto *function = dyn_cast<Function>(&symbol)) {
      add(function->getAttributes().getFnAttrs());
      for (const BasicBlock &block : *function)
        for (const Instruction &instruction : block)
          if (auto *call = dyn_cast<CallBase>(&instruction))
            add(call->getAttributes().getFnAttrs());
    }
    return sets;
  }

  /// The length of the name or string at the start of `text`. LLVM escapes any quote inside one.
  static size_t wordLength(StringRef text) {
    if (!text.empty() && text[0] == '"')
      return text.find('"', 1) + 1;
    return text.take_while([](char c) { return isAlnum(c) || c == '-' || c == '.' || c == '_' || c == '$'; }).size();
  }

  /// `text` without comments, and with our numbers for `sets`, since `slots` numbers those of functions
  /// only at its start. Whatever else the text mentions gets defined.
  std::string resolve(StringRef text, ArrayRef<AttributeSet> sets) {
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
      size_t plain = 0;
      while (plain < text.size() && !isSigil(text[plain]))
        ++plain;
      result += text.take_front(plain);
      text = text.drop_front(plain);
      if (text.empty())
        break;
      char sigil = text[0];
      if (sigil == ';') {
        result.erase(result.find_last_not_of(' ') + 1);
        text = text.substr(text.find('\n'));
        continue;
      }
      StringRef token =
          text.take_front(sigil == '"' ? std::max<size_t>(wordLength(text), 1) : 1 + wordLength(text.drop_front()));
      StringRef word = token.drop_front();
      text = text.drop_front(token.size());
      int number;
      if (sigil == '#' && !word.getAsInteger(10, number)) {
        isLost |= sets.empty();
        result += sets.empty() ? "<badref>" : group(sets.front());
        sets = sets.drop_front(!sets.empty());
        continue;
      }
      result += token;
      if (sigil == '!' && !word.getAsInteger(10, number))
        nodesNeeded = std::max(nodesNeeded, unsigned(number) + 1);
      else if (sigil == '%')
        type(word);
      else if (sigil == '@')
        isLost |= !names.count(token);
      else if (sigil == '<')
        isLost |= word == "badref" || word.take_front(2) == "0x";
    }
    return StringRef(result).trim().str() + (sets.empty() ? "" : " <badref>");
  }

  static bool isSigil(char c) {
    return c == '"' || c == ';' || c == '#' || c == '!' || c == '%' || c == '@' || c == '<';
  }

  std::string group(AttributeSet set) {
    auto entry = groupNumbers.try_emplace(set, groupNumbers.size());
    std::string name = "#" + std::to_string(entry.first->second);
    if (entry.second)
      groups += "attributes " + name + " = { " + resolve(set.getAsString(true), {}) + " }\n";
    return name;
  }

  /// Defines the type of this name, if there is one. It does no harm if a value was meant.
  void type(StringRef spelled) {
    if (spelled.empty() || isDigit(spelled[0]))
      return;
    std::string unescaped;
    if (spelled[0] == '"') {
      for (size_t at = 1; at + 1 < spelled.size(); ++at) {
        bool isEscape = spelled[at] == '\\', isHex = isEscape && spelled[at + 1] != '\\';
        unescaped += isHex ? char(hexFromNibbles(spelled[at + 1], spelled[at + 2])) : spelled[at];
        at += isEscape + isHex;
      }
      spelled = unescaped;
    }
    StructType *found = StructType::getTypeByName(module.getContext(), spelled);
    if (found && definedTypes.insert(found).second) {
      std::string line = resolve(printed([&](raw_ostream &out) { found->print(out); }), {});
      types += line + '\n';
    }
  }
};

} // namespace relive
