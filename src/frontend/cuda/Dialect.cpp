#include "frontend/cuda/Dialect.h"

#include "frontend/Interception.h"
#include "frontend/cuda/NvccMacro.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

using namespace clang;

namespace picket::frontend::cuda {
namespace {

/// Clang refuses an `extern __shared__` variable with a size, and leaves out its attribute.
void acceptSizedExternShared(DiagnosticsEngine &diagnostics) {
  reconsiderError(diagnostics, diag::err_cuda_extern_shared, [&diagnostics](const Diagnostic &diagnostic) {
    auto *variable = cast<VarDecl>(reinterpret_cast<NamedDecl *>(diagnostic.getRawArg(0)));
    variable->addAttr(CUDASharedAttr::Create(variable->getASTContext()));
    reportWarning(diagnostics, variable->getLocation(),
                  "'" + variable->getNameAsString() +
                      "' has a size, so it is static shared memory: only an array without a size gets the "
                      "launch's dynamic memory");
  });
}

/// Clang asks for relocatable code, and then for a function of NVIDIA's library.
void explainLaunchesFromKernels(DiagnosticsEngine &diagnostics) {
  auto explain = [&diagnostics](const Diagnostic &diagnostic) {
    reportError(diagnostics, diagnostic.getLocation(), "Picket has no launches from device code");
    return true;
  };
  intercept(diagnostics, diag::err_cuda_device_kernel_launch_require_rdc, explain);
  intercept(diagnostics, diag::err_undeclared_var_use, [explain](const Diagnostic &diagnostic) {
    DiagnosticsEngine::ArgumentKind kind = diagnostic.getArgKind(0);
    return kind == DiagnosticsEngine::ak_std_string && diagnostic.getArgStdStr(0) == "cudaLaunchDevice" &&
           explain(diagnostic);
  });
}

/// CUDA 12 removed the templates `texture` and `surface`. No header declares them, since programs use the
/// names.
void explainTextureReferences(DiagnosticsEngine &diagnostics) {
  auto explain = [&diagnostics](const Diagnostic &diagnostic) {
    SmallString<64> text;
    diagnostic.FormatDiagnostic(text);
    for (auto [name, object] :
         {std::pair{"texture", "cudaTextureObject_t"}, {"surface", "cudaSurfaceObject_t"}})
      if (text.starts_with("no template named '" + std::string(name) + "'")) {
        reportError(diagnostics, diagnostic.getLocation(),
                    Twine("Picket, like CUDA 12, has no ") + name + " references: use a " + object);
        return true;
      }
    return false;
  };
  intercept(diagnostics, diag::err_no_template, explain);
  intercept(diagnostics, diag::err_no_template_suggest, explain);
}

class ProgramSeesNvccMacro : public SemaConsumer {
public:
  void InitializeSema(Sema &sema) override { defineNvccMacroInProgram(sema.getPreprocessor()); }
};

/// A library's function for both sides may name one that only the other side has, in a branch that never
/// runs. Thrust does so to have its kernels instantiated, and tells nvcc by a pragma. If such a call does
/// run, the linker misses the function.
class LibrariesMayNameOtherSide : public SemaConsumer {
public:
  void InitializeSema(Sema &sema) override {
    DiagnosticsEngine &diagnostics = sema.getDiagnostics();
    // It stays an error, since Clang lists the callers only for one.
    intercept(diagnostics, diag::err_ref_bad_target, [&sema, &diagnostics](const Diagnostic &diagnostic) {
      const SourceManager &sources = sema.getSourceManager();
      const auto *callee = reinterpret_cast<const NamedDecl *>(diagnostic.getRawArg(2));
      // An error that Clang did not put off until the end of the file has already dropped the call.
      if (!sema.CurContext->isTranslationUnit() || !sources.isInSystemHeader(diagnostic.getLocation()) ||
          !sources.isInSystemHeader(callee->getLocation()))
        return false;
      if (diagnostics.getNumErrors() == 1)
        diagnostics.Reset(/*soft=*/true);
      diagnostics.setLastDiagnosticIgnored(true);
      return true;
    });
  }
};

/// A member of a template has its body only once it is used, so the template's own stands in.
bool isEmptyDefaultConstructorOrDestructor(const FunctionDecl &function) {
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const FunctionDecl *written = (pattern ? pattern : &function)->getDefinition();
  const auto *body = written ? dyn_cast_or_null<CompoundStmt>(written->getBody()) : nullptr;
  if (!body || !body->body_empty() || function.getNumParams() != 0)
    return false;
  const auto *constructor = dyn_cast<CXXConstructorDecl>(written);
  return constructor ? llvm::none_of(constructor->inits(), [](const auto *part) { return part->isWritten(); })
                     : isa<CXXDestructorDecl>(function);
}

using Methods = llvm::SetVector<CXXMethodDecl *>;

bool makesOrDestroys(const CXXMethodDecl &method) {
  const auto *constructor = dyn_cast<CXXConstructorDecl>(&method);
  return constructor ? constructor->isDefaultConstructor() : isa<CXXDestructorDecl>(method);
}

/// Whether the device can make and destroy the bases and members, which an empty function still does.
bool partsRunAnywhere(const CXXRecordDecl &record, const Methods &empty) {
  auto runsAnywhere = [&](QualType type) {
    const CXXRecordDecl *part = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return !part || (part->hasDefinition() && partsRunAnywhere(*part, empty) &&
                     llvm::all_of(part->methods(), [&](CXXMethodDecl *method) {
                       return !makesOrDestroys(*method) || !method->isUserProvided() ||
                              method->hasAttr<CUDADeviceAttr>() || empty.contains(method->getCanonicalDecl());
                     }));
  };
  return !record.isDependentContext() && !record.isDynamicClass() &&
         llvm::all_of(record.bases(),
                      [&](const CXXBaseSpecifier &base) { return runsAnywhere(base.getType()); }) &&
         llvm::all_of(record.fields(), [&](const FieldDecl *field) {
           return !field->hasInClassInitializer() && runsAnywhere(field->getType());
         });
}

/// Nothing runs to make or destroy a `__shared__` object, so nvcc does not ask whose those functions are.
/// Clang does, so the empty ones are lent to the device. A loan would clash with a later declaration of the
/// same function, such as a friend's or a specialization, so it lasts only from a `__global__` or
/// `__shared__` to the end of that declaration, and from the end of the file on, where templates are
/// instantiated.
class EmptyFunctionsRunAnywhere : public SemaConsumer {
public:
  void InitializeSema(Sema &sema) override {
    sources = &sema.getSourceManager();
    sema.getPreprocessor().addPPCallbacks(std::make_unique<Watcher>(*this));
    sema.addExternalSource(llvm::makeIntrusiveRefCnt<Ending>(*this));
  }

  void HandleInlineFunctionDefinition(FunctionDecl *function) override {
    if (!isEmptyDefaultConstructorOrDestructor(*function) || function->hasAttr<CUDAHostAttr>() ||
        function->hasAttr<CUDADeviceAttr>())
      return;
    auto *method = cast<CXXMethodDecl>(function);
    if (!isOnlyOneOfItsKind(*method) || !partsRunAnywhere(*method->getParent(), empty))
      return;
    empty.insert(method->getCanonicalDecl());
    if (isLent)
      lend(*method);
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group) {
      if (auto *method = dyn_cast<CXXMethodDecl>(declaration))
        HandleInlineFunctionDefinition(method);
      // The parser looks one token ahead, and instances of templates arrive in the middle of other
      // declarations.
      if (isLent && !hasEnded && declaration->getEndLoc().isValid() &&
          sources->isBeforeInTranslationUnit(lentAt, sources->getExpansionLoc(declaration->getEndLoc())))
        takeBack();
    }
    return true;
  }

  void HandleTagDeclDefinition(TagDecl *type) override {
    auto *record = dyn_cast<CXXRecordDecl>(type);
    if (!record)
      return;
    // What a template's members are is known only in each of its instances.
    if (record->getTemplateInstantiationPattern())
      for (CXXMethodDecl *method : record->methods())
        HandleInlineFunctionDefinition(method);
    if ((record->hasNonTrivialDefaultConstructor() || record->hasNonTrivialDestructor()) &&
        partsRunAnywhere(*record, empty))
      wholes.push_back(record);
  }

private:
  struct Watcher : PPCallbacks {
    explicit Watcher(EmptyFunctionsRunAnywhere &owner) : owner(owner) {}

    void MacroExpands(const Token &name, const MacroDefinition &, SourceRange, const MacroArgs *) override {
      if (name.getIdentifierInfo()->isStr("__shared__") || name.getIdentifierInfo()->isStr("__global__"))
        owner.lendAll(name.getLocation());
    }

    EmptyFunctionsRunAnywhere &owner;
  };

  /// Clang asks its external sources for their pending instantiations just before it makes its own.
  struct Ending : ExternalSemaSource {
    explicit Ending(EmptyFunctionsRunAnywhere &owner) : owner(owner) {}

    void ReadPendingInstantiations(SmallVectorImpl<std::pair<ValueDecl *, SourceLocation>> &) override {
      owner.hasEnded = true;
      owner.lendAll({});
    }

    EmptyFunctionsRunAnywhere &owner;
  };

  static void lend(FunctionDecl &function) {
    for (FunctionDecl *declaration : function.redecls()) {
      declaration->addAttr(CUDAHostAttr::CreateImplicit(function.getASTContext()));
      declaration->addAttr(CUDADeviceAttr::CreateImplicit(function.getASTContext()));
    }
  }

  void lendAll(SourceLocation at) {
    lentAt = sources->getExpansionLoc(at);
    if (std::exchange(isLent, true))
      return;
    for (CXXMethodDecl *method : empty)
      lend(*method);
    // Clang may have given the functions that it wrote itself to the host, since those of the parts were the
    // host's.
    for (CXXRecordDecl *whole : wholes)
      for (CXXMethodDecl *method : whole->methods())
        if (makesOrDestroys(*method) && !method->isUserProvided() && !method->hasAttr<CUDADeviceAttr>())
          lend(*method);
  }

  void takeBack() {
    isLent = false;
    for (CXXMethodDecl *method : empty)
      for (FunctionDecl *declaration : method->redecls())
        declaration->dropAttrs<CUDAHostAttr, CUDADeviceAttr>();
  }

  /// Clang lets the host and the device have one each.
  static bool isOnlyOneOfItsKind(const CXXMethodDecl &method) {
    return llvm::count_if(method.getParent()->methods(), [&](const CXXMethodDecl *other) {
             return other->getKind() == method.getKind() && other->getNumParams() == 0;
           }) == 1;
  }

  const SourceManager *sources = nullptr;
  Methods empty;
  std::vector<CXXRecordDecl *> wholes; ///< Whose parts are all made and destroyed by those.
  SourceLocation lentAt;
  bool isLent = false;
  bool hasEnded = false;
};

} // namespace

std::unique_ptr<ASTConsumer> followNvcc(DiagnosticsEngine &diagnostics) {
  acceptSizedExternShared(diagnostics);
  explainLaunchesFromKernels(diagnostics);
  explainTextureReferences(diagnostics);
  std::vector<std::unique_ptr<ASTConsumer>> consumers;
  consumers.push_back(std::make_unique<ProgramSeesNvccMacro>());
  consumers.push_back(std::make_unique<EmptyFunctionsRunAnywhere>());
  consumers.push_back(std::make_unique<LibrariesMayNameOtherSide>());
  consumers.push_back(leaveSharedObjectsUnconstructed());
  return std::make_unique<MultiplexConsumer>(std::move(consumers));
}

} // namespace picket::frontend::cuda
