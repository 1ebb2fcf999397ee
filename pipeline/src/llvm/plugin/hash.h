// Tells cheaply whether a symbol may print differently than it did. Types, attributes and metadata are
// uniqued and outlive all passes, so their addresses stand for them.

#pragma once

#include "llvm/ADT/Hashing.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

namespace relive {
using namespace llvm;

class Hash {
public:
  /// What can be read without leaving the symbol, and enough of a body to notice that it was dropped.
  static uint64_t shallow(const GlobalValue &symbol) {
    Hash hash;
    hash.header(symbol);
    return hash.state;
  }

  /// All of the symbol but its name.
  static uint64_t deep(const GlobalValue &symbol) {
    Hash hash;
    hash.header(symbol);
    hash.add(symbol.getPartition());
    hash.operands(symbol);
    if (auto *object = dyn_cast<GlobalObject>(&symbol)) {
      hash.add(object->getSection());
      hash.add(object->hasComdat() ? object->getComdat()->getSelectionKind() : 0);
      hash.attachments(*object);
    }
    if (auto *function = dyn_cast<Function>(&symbol))
      hash.body(*function);
    return hash.state;
  }

  static uint64_t of(const MDNode &node) {
    Hash hash;
    hash.add(node.isDistinct());
    for (const Metadata *operand : node.operands())
      hash.metadata(operand);
    return hash.state;
  }

private:
  /// Alignments, orderings, predicates and calling conventions are all in these protected bits.
  struct Bits : Value {
    static unsigned of(const Value &value) { return (value.*&Bits::getSubclassDataFromValue)(); }
  };

  uint64_t state = 0;

  void add(uint64_t word) {
    state = (state ^ word) * 0x9E3779B97F4A7C15;
    state ^= state >> 29;
  }
  void add(StringRef text) { add(text.empty() ? 0 : uint64_t(hash_value(text))); }
  void address(const void *pointer) { add(reinterpret_cast<uintptr_t>(pointer)); }

  /// A new value may take the address of a deleted one, so the address is never enough.
  void value(const Value &value) {
    address(&value);
    address(value.getType());
    add(uint64_t(Bits::of(value)) << 32 | value.getRawSubclassOptionalData() << 16 | value.getValueID());
    if (auto *gep = dyn_cast<GEPOperator>(&value))
      address(gep->getSourceElementType());
  }

  void local(const Value &local) {
    value(local);
    if (local.hasName())
      add(local.getName());
  }

  void operands(const User &user) {
    for (const Value *operand : user.operand_values()) {
      address(operand);
      if (auto *constant = dyn_cast_or_null<Constant>(operand)) {
        if (!isa<GlobalValue>(constant) && constant->getNumOperands()) {
          value(*constant);
          operands(*constant);
        }
      } else if (auto *wrapper = dyn_cast_or_null<MetadataAsValue>(operand)) {
        metadata(wrapper->getMetadata());
      }
    }
  }

  void metadata(const Metadata *metadata) {
    address(metadata);
    if (auto *wrapper = dyn_cast_or_null<ValueAsMetadata>(metadata))
      address(wrapper->getValue());
  }

  template <typename Holder> void attachments(const Holder &holder) {
    if (!holder.hasMetadata())
      return;
    SmallVector<std::pair<unsigned, MDNode *>, 8> attached;
    holder.getAllMetadata(attached);
    for (auto &attachment : attached) {
      add(attachment.first);
      address(attachment.second);
    }
  }

  void header(const GlobalValue &symbol) {
    address(symbol.getValueType());
    add(symbol.getLinkage() | symbol.getVisibility() << 4 | unsigned(symbol.getUnnamedAddr()) << 8 |
        symbol.getDLLStorageClass() << 12 | symbol.getThreadLocalMode() << 16 | symbol.isDSOLocal() << 20 |
        symbol.hasName() << 21);
    if (auto *function = dyn_cast<Function>(&symbol)) {
      object(*function);
      add(function->getCallingConv());
      address(function->empty() ? nullptr : &function->back());
      // The inliner empties only dead functions, and to look inside all would miss the processor's cache.
      if (function->use_empty() && !function->empty() && !function->front().empty())
        add(isa<UnreachableInst>(function->front().front()));
    } else if (auto *variable = dyn_cast<GlobalVariable>(&symbol)) {
      object(*variable);
      add(variable->isConstant() | variable->isExternallyInitialized() << 1);
      address(variable->hasInitializer() ? variable->getInitializer() : nullptr);
    } else {
      address(symbol.getOperand(0));
    }
  }

  template <typename Object> void object(const Object &object) {
    add(encode(object.getAlign()));
    address(object.getComdat());
    attributes(object.getAttributes());
  }

  void attributes(AttributeList list) { address(list.getRawPointer()); }
  void attributes(AttributeSet set) { address(set.begin()); }

  void body(const Function &function) {
    add(function.hasGC() ? StringRef(function.getGC()) : StringRef());
    for (const Argument &argument : function.args())
      local(argument);
    for (const BasicBlock &block : function) {
      address(&block);
      add(block.getName());
      for (const Instruction &each : block)
        instruction(each);
    }
  }

  void instruction(const Instruction &instruction) {
    local(instruction);
    operands(instruction);
    attachments(instruction);
#if LLVM_VERSION_MAJOR >= 19
    for (const DbgRecord &record : instruction.getDbgRecordRange()) {
      address(&record);
      if (auto *variable = dyn_cast<DbgVariableRecord>(&record)) {
        metadata(variable->getRawLocation());
        address(variable->getExpression());
      }
    }
#endif
    if (auto *call = dyn_cast<CallBase>(&instruction)) {
      attributes(call->getAttributes());
      address(call->getFunctionType());
      for (unsigned index = 0; index < call->getNumOperandBundles(); ++index) {
        add(call->getOperandBundleAt(index).getTagID());
        add(call->getOperandBundleAt(index).Inputs.size());
      }
    } else if (auto *load = dyn_cast<LoadInst>(&instruction)) {
      add(load->getSyncScopeID());
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      add(store->getSyncScopeID());
    } else if (auto *slot = dyn_cast<AllocaInst>(&instruction)) {
      address(slot->getAllocatedType());
    } else if (auto *phi = dyn_cast<PHINode>(&instruction)) {
      for (const BasicBlock *block : phi->blocks())
        address(block);
    } else if (auto *choice = dyn_cast<SwitchInst>(&instruction)) {
      for (auto each : choice->cases())
        address(each.getCaseValue());
    } else if (auto *extract = dyn_cast<ExtractValueInst>(&instruction)) {
      for (unsigned index : extract->indices())
        add(index);
    } else if (auto *insert = dyn_cast<InsertValueInst>(&instruction)) {
      for (unsigned index : insert->indices())
        add(index);
    } else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
      for (int lane : shuffle->getShuffleMask())
        add(lane);
    } else if (auto *fence = dyn_cast<FenceInst>(&instruction)) {
      add(fence->getSyncScopeID());
    } else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
      add(update->getSyncScopeID());
    } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      add(exchange->getSyncScopeID());
    }
  }
};

} // namespace relive
