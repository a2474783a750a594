// Changes a program before clang 22 generates code for it, where that code would be wrong and would
// no longer show what was meant. Everything else is mended later, on LLVM's IR.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>

#include "compiler/annotation.h"
#include "compiler/section.h"

using namespace clang;

namespace {

template <unsigned length>
void refuse(ASTContext &context, SourceLocation place, const char (&message)[length]) {
    DiagnosticsEngine &engine = context.getDiagnostics();
    engine.Report(place, engine.getCustomDiagID(DiagnosticsEngine::Error, message));
}

// On a combined target construct, `lastprivate` and `linear` imply `map(tofrom)`. clang makes a
// scalar firstprivate instead, and its last value is lost. How a variable is captured is settled
// while the region is parsed, so the clause is added to the tokens that the parser reads.
class ImpliedMaps {
  public:
    explicit ImpliedMaps(Preprocessor &preprocessor) : preprocessor(preprocessor) {}

    void operator()(const Token &token) {
        if (token.is(tok::annot_pragma_openmp)) depth = 0, target_depth = NONE, clause.clear();
        if (token.is(tok::annot_pragma_openmp_end)) depth = NONE;
        if (depth == NONE) return;
        depth += token.is(tok::l_paren) - token.is(tok::r_paren);
        // A metadirective's variants are in parentheses.
        if (depth < target_depth) target_depth = NONE;
        if (target_depth == NONE && is_word(token, "target")) target_depth = depth;

        bool starts = is_word(token, "lastprivate") || is_word(token, "linear");
        if (!clause.empty() || (starts && depth == target_depth)) clause.push_back(token);
        if (clause.size() > 1 && depth <= target_depth) {
            if (token.is(tok::r_paren)) add_map();
            clause.clear();
        }
    }

  private:
    enum { NONE = -1 };
    Preprocessor &preprocessor;
    int depth = NONE, target_depth = NONE; // Of parentheses, within a directive.
    SmallVector<Token> clause;

    static bool is_word(const Token &token, StringRef word) {
        return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == word;
    }

    Token make(tok::TokenKind kind, StringRef text) const {
        Token token;
        token.startToken();
        token.setKind(kind);
        preprocessor.CreateString(text, token, clause[0].getLocation(), clause[0].getLocation());
        if (kind == tok::identifier) token.setIdentifierInfo(preprocessor.getIdentifierInfo(text));
        return token;
    }

    // The forms are lastprivate([conditional:] list), linear(list[: step]) and linear(val(list)).
    ArrayRef<Token> variables() const {
        ArrayRef<Token> list = ArrayRef(clause).drop_front(2).drop_back();
        if (list.size() > 2 && list[1].is(is_word(clause[0], "linear") ? tok::l_paren : tok::colon))
            list = list.drop_front(2);
        return list.take_until([](const Token &t) { return t.isOneOf(tok::colon, tok::r_paren); });
    }

    void add_map() {
        SmallVector<Token> map{make(tok::identifier, "map"), make(tok::l_paren, "("),
                               make(tok::identifier, "tofrom"), make(tok::colon, ":")};
        llvm::append_range(map, variables());
        map.push_back(make(tok::r_paren, ")"));
        preprocessor.EnterTokenStream(ArrayRef(map).copy(preprocessor.getPreprocessorAllocator()),
                                      true, false);
    }
};

// clang's description of a strided section of `target update` loses subscripts, steps, offsets
// within structures and mappers, and does not last until a deferred task runs. This puts the items
// of section.h in its place.
class Sections {
  public:
    explicit Sections(ASTContext &context) : context(context) {}

    template <class Clause> OMPClause *rewrite(Clause *clause) {
        bool changed = false;
        for (auto [variable, parts, mapper] : clause->component_lists()) {
            Expr *item = parts.front().getAssociatedExpression();
            Expr *mapper_name = mapper_for(clause, item);
            const auto *section = dyn_cast<ArraySectionExpr>(item);
            if (section && (section->getStride() || outer_section(section))) {
                add_section(section, mapper_name);
                changed = true;
            } else {
                add(item, const_cast<ValueDecl *>(variable), parts, mapper_name);
            }
        }
        if (!changed) return clause;
        return Clause::Create(context,
                              {clause->getBeginLoc(), clause->getLParenLoc(), clause->getEndLoc()},
                              items, variables, components, mappers, clause->getIteratorModifier(),
                              clause->getMotionModifiers(), clause->getMotionModifiersLoc(),
                              clause->getMapperQualifierLoc(), clause->getMapperIdInfo());
    }

  private:
    using Components = OMPClauseMappableExprCommon;
    ASTContext &context;
    SourceLocation place;
    SmallVector<Expr *> items, mappers, shape;
    SmallVector<ValueDecl *> variables;
    Components::MappableExprComponentLists components;

    template <class Clause> static Expr *mapper_for(Clause *clause, const Expr *item) {
        for (auto [written, mapper] : llvm::zip(clause->varlist(), clause->mapperlists()))
            if (written->IgnoreParenImpCasts() == item) return mapper;
        return nullptr;
    }

    static const ArraySectionExpr *outer_section(const ArraySectionExpr *section) {
        return dyn_cast<ArraySectionExpr>(section->getBase()->IgnoreParenImpCasts());
    }

    void add(Expr *name, ValueDecl *variable, Components::MappableExprComponentListRef parts,
             Expr *mapper) {
        items.push_back(name);
        variables.push_back(variable);
        components.emplace_back(parts);
        mappers.push_back(mapper);
    }

    // clang gathers the items of one variable, so each of these gets a variable of its own.
    void add_storage(const Expr *name, Expr *storage, Expr *mapper) {
        auto *variable =
            ImplicitParamDecl::Create(context, context.getTranslationUnitDecl(), place, nullptr,
                                      context.CharTy, ImplicitParamKind::Other);
        add(const_cast<Expr *>(name), variable,
            Components::MappableComponent(storage, variable, false), mapper);
    }

    void add_section(const ArraySectionExpr *section, Expr *mapper) {
        place = section->getExprLoc();
        shape.clear();
        add_storage(section, first_element(section), mapper);
        for (size_t i = 0; i < shape.size(); i++) {
            llvm::APInt size(64, i % 2 ? SECTION_STRIDE : SECTION_COUNT);
            QualType type = context.getConstantArrayType(context.CharTy, size, nullptr,
                                                         ArraySizeModifier::Normal, 0);
            Expr *address = convert(shape[i], context.getPointerType(type), CK_IntegralToPointer);
            add_storage(section,
                        UnaryOperator::Create(context, address, UO_Deref, type, VK_LValue,
                                              OK_Ordinary, place, false, {}),
                        nullptr);
        }
    }

    // Also appends each dimension's count and stride to `shape`.
    Expr *first_element(const ArraySectionExpr *section) {
        Expr *base = const_cast<Expr *>(section->getBase());
        if (const ArraySectionExpr *outer = outer_section(section))
            base = as_pointer(first_element(outer));
        QualType element = base->getType()->getPointeeType();
        Expr *lower = integer(section->getLowerBound(), 0),
             *step = integer(section->getStride(), 1);
        Expr *count = integer(section->getLength(), 1);
        if (!section->getLength() && section->getColonLocFirst().isValid()) {
            QualType array = ArraySectionExpr::getBaseOriginalType(section->getBase());
            Expr *rest = compute(compute(size_of(array), BO_Div, size_of(element)), BO_Sub, lower);
            count = compute(compute(compute(rest, BO_Add, step), BO_Sub, integer(nullptr, 1)),
                            BO_Div, step);
        }
        shape.append({count, compute(step, BO_Mul, size_of(element))});
        return new (context)
            ArraySubscriptExpr(base, lower, element, VK_LValue, OK_Ordinary, place);
    }

    Expr *as_pointer(Expr *row) {
        if (row->getType()->isArrayType())
            return convert(row, context.getArrayDecayedType(row->getType()),
                           CK_ArrayToPointerDecay);
        for (size_t i = 0; i < shape.size(); i += 2)
            if (Expr::EvalResult count;
                !shape[i]->EvaluateAsInt(count, context) || count.Val.getInt() != 1)
                refuse(context, place,
                       "a section cannot go through several pointers; update each row, as in "
                       "'rows[i][0:n]', in a loop");
        return convert(row, row->getType().getUnqualifiedType(), CK_LValueToRValue);
    }

    Expr *convert(Expr *value, QualType type, CastKind kind) {
        return ImplicitCastExpr::Create(context, type, kind, value, nullptr, VK_PRValue, {});
    }

    Expr *integer(const Expr *written, uint64_t otherwise) {
        if (!written)
            return IntegerLiteral::Create(context, {64, otherwise}, context.LongLongTy, place);
        Expr *value = const_cast<Expr *>(written);
        if (value->isGLValue())
            value = convert(value, value->getType().getUnqualifiedType(), CK_LValueToRValue);
        return convert(value, context.LongLongTy, CK_IntegralCast);
    }

    Expr *size_of(QualType type) {
        return integer(new (context) UnaryExprOrTypeTraitExpr(
                           UETT_SizeOf, context.getTrivialTypeSourceInfo(type),
                           context.getSizeType(), place, place),
                       0);
    }

    Expr *compute(Expr *left, BinaryOperatorKind operation, Expr *right) {
        return BinaryOperator::Create(context, left, right, operation, context.LongLongTy,
                                      VK_PRValue, OK_Ordinary, place, {});
    }
};

// Templates are left as they are. Each of their instances comes here as a declaration of its own.
class Mender : public ASTConsumer, DynamicRecursiveASTVisitor {
  public:
    explicit Mender(ASTContext &context) : context(context) {}

    bool HandleTopLevelDecl(DeclGroupRef group) override {
        if (context.getDiagnostics().hasUncompilableErrorOccurred()) return true;
        for (Decl *declaration : group) TraverseDecl(declaration);
        return true;
    }

  private:
    ASTContext &context;

    bool on_device() const { return context.getLangOpts().OpenMPIsTargetDevice; }

    bool TraverseDecl(Decl *declaration) override {
        return !declaration || declaration->isTemplated() ||
               DynamicRecursiveASTVisitor::TraverseDecl(declaration);
    }

    bool TraverseLambdaExpr(LambdaExpr *lambda) override {
        return lambda->isGenericLambda() || DynamicRecursiveASTVisitor::TraverseLambdaExpr(lambda);
    }

    // clang makes one variable for the whole device of a local with some predefined allocators, and
    // one for the team with `pteam`. Only the last is meant, and only by the `allocate` directive.
    // The IR of a local that other threads may read also lacks its alignment.
    void mend_local(VarDecl *variable, bool is_private_copy) {
        if (!variable->hasLocalStorage() || variable->getType()->isIncompleteType()) return;
        int64_t alignment = 0;
        if (variable->hasAttr<AlignedAttr>() || context.isAlignmentRequired(variable->getType()))
            alignment = context.getDeclAlign(variable).getQuantity();
        const auto *allocator = variable->getAttr<OMPAllocateDeclAttr>();
        if (allocator && (is_private_copy ||
                          allocator->getAllocatorType() != OMPAllocateDeclAttr::OMPPTeamMemAlloc)) {
            if (const Expr *asked = allocator->getAlignment())
                alignment = std::max(context.getDeclAlign(variable).getQuantity(),
                                     asked->EvaluateKnownConstInt(context).getExtValue());
            variable->dropAttr<OMPAllocateDeclAttr>();
        }
        if (alignment == 0) return;
        variable->addAttr(AnnotateAttr::CreateImplicit(
            context, ALIGNMENT_ANNOTATION + std::to_string(alignment), nullptr, 0));
    }

    // A private copy would get the very memory of its original, if that has its address taken in
    // the same function. The attribute that ties the two has no other use.
    template <class Names> void mend_copies(Names names) {
        for (Expr *name : names) {
            auto *reference = dyn_cast_or_null<DeclRefExpr>(name);
            auto *copy = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
            if (!copy || !copy->isImplicit()) continue;
            copy->dropAttr<OMPReferencedVarAttr>();
            mend_local(copy, true);
        }
    }

    bool VisitVarDecl(VarDecl *variable) override {
        if (on_device()) mend_local(variable, false);
        return true;
    }

    bool VisitStmt(Stmt *statement) override {
        if (auto *loop = dyn_cast<OMPLoopDirective>(statement); loop && on_device())
            mend_copies(loop->private_counters());
        if (auto *directive = dyn_cast<OMPExecutableDirective>(statement))
            for (OMPClause *const &clause : directive->clauses())
                const_cast<OMPClause *&>(clause) = mend(*directive, clause);
        return true;
    }

    OMPClause *mend_for_device(OMPClause *clause) {
        if (auto *list = dyn_cast<OMPPrivateClause>(clause)) mend_copies(list->private_copies());
        if (auto *list = dyn_cast<OMPFirstprivateClause>(clause))
            mend_copies(list->private_copies());
        if (auto *list = dyn_cast<OMPLastprivateClause>(clause))
            mend_copies(list->private_copies());
        if (auto *list = dyn_cast<OMPReductionClause>(clause)) mend_copies(list->privates());
        if (auto *list = dyn_cast<OMPLinearClause>(clause)) mend_copies(list->privates());
        // An untied task would lose its locals at each scheduling point, and on the device it never
        // changes threads. `mergeable` permits something and demands nothing.
        if (isa<OMPUntiedClause>(clause))
            return new (context) OMPMergeableClause(clause->getBeginLoc(), clause->getEndLoc());
        return clause;
    }

    OMPClause *mend(const OMPExecutableDirective &directive, OMPClause *clause) {
        if (on_device()) return mend_for_device(clause);
        if (auto *to = dyn_cast<OMPToClause>(clause)) return Sections(context).rewrite(to);
        if (auto *from = dyn_cast<OMPFromClause>(clause)) return Sections(context).rewrite(from);
        if (isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
            check_target(directive, clause);
        return clause;
    }

    void check_target(const OMPExecutableDirective &directive, OMPClause *clause) {
        if (auto *reduction = dyn_cast<OMPInReductionClause>(clause))
            for (const Expr *item : reduction->varlist())
                if (!isa<DeclRefExpr>(item->IgnoreParenImpCasts()))
                    refuse(context, item->getExprLoc(),
                           "'in_reduction' on 'target' takes whole variables only; name a scalar "
                           "or a whole array");
        if (auto *allocators = dyn_cast<OMPUsesAllocatorsClause>(clause))
            for (unsigned i = 0; i < allocators->getNumberOfAllocators(); i++)
                if (const Expr *traits = allocators->getAllocatorData(i).AllocatorTraits)
                    refuse(context, traits->getExprLoc(),
                           "'uses_allocators' cannot take traits to a GPU; call "
                           "omp_init_allocator inside the region");
        // ImpliedMaps does not see a directive that is written as an attribute.
        if (!isa<OMPLastprivateClause, OMPLinearClause>(clause) || clause->isImplicit()) return;
        const CapturedStmt *region = directive.getCapturedStmt(llvm::omp::OMPD_target);
        for (const Stmt *item : clause->children())
            for (const CapturedStmt::Capture &capture : region->captures())
                if (const auto *name = dyn_cast<DeclRefExpr>(item);
                    name && capture.capturesVariableByCopy() &&
                    capture.getCapturedVar() == name->getDecl() &&
                    !name->getType()->isPointerType())
                    refuse(context, name->getExprLoc(),
                           "the last value of this variable would be lost; name it in a "
                           "'map(tofrom: ...)' clause, and put 'target' on a line of its own");
    }
};

class Plugin : public PluginASTAction {
    ActionType getActionType() override { return AddBeforeMainAction; }
    bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
        return true;
    }

    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
        LangOptions &options = compiler.getLangOpts();
        if (!options.OpenMPIsTargetDevice && options.OMPTargetTriples.empty())
            return std::make_unique<ASTConsumer>();
        // clang would let several threads initialize a function's static variable.
        if (options.OpenMPIsTargetDevice) options.ThreadsafeStatics = true;
        compiler.getPreprocessor().setTokenWatcher(ImpliedMaps(compiler.getPreprocessor()));
        return std::make_unique<Mender>(compiler.getASTContext());
    }
};

const FrontendPluginRegistry::Add<Plugin> registration("heddle", "Mends OpenMP offloading");

} // namespace
