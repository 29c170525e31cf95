import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiElement;
import com.intellij.psi.PsiFile;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import org.jetbrains.kotlin.cli.common.config.ContentRootsKt;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.resolve.calls.model.VariableAsFunctionResolvedCall;
import org.jetbrains.kotlin.resolve.calls.util.CallUtilKt;
import org.jetbrains.kotlin.types.error.ErrorUtils;

/** Prints the edges or the calls of Kotlin source, as the compiler resolves them. `make.sh` runs it. */
public class KotlinTruth {
    private static final String OUTSIDE = "-";
    private static final String UNKNOWN = "?";

    public static void main(String[] arguments) {
        boolean wantsCalls = arguments[0].equals("calls");
        Path checkout = Path.of(arguments[1]);
        KotlinCoreEnvironment environment = environment(checkout, arguments[2], List.of(arguments).subList(3, arguments.length));
        List<KtFile> files = environment.getSourceFiles();
        BindingContext bindings = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
                environment.getProject(), files, new NoScopeRecordCliBindingTrace(environment.getProject()),
                environment.getConfiguration(), environment::createPackagePartProvider).getBindingContext();
        TreeSet<String> rows = new TreeSet<>();
        for (KtFile file : files) {
            for (KtSimpleNameExpression name : PsiTreeUtil.findChildrenOfType(file, KtSimpleNameExpression.class)) {
                for (String row : wantsCalls ? calls(checkout, bindings, name) : edges(checkout, bindings, name)) {
                    rows.add(relative(checkout, file) + "\t" + row);
                }
            }
        }
        rows.forEach(System.out::println);
        System.exit(0);
    }

    /** The other file behind a type, top-level function or top-level property. */
    private static List<String> edges(Path checkout, BindingContext bindings, KtSimpleNameExpression name) {
        return targets(bindings, name).stream()
                .filter(target -> isNamedWithoutReceiver(target, name))
                .map(DescriptorToSourceUtils::descriptorToDeclaration)
                .filter(source -> source != null && source.getContainingFile() instanceof KtFile other && other != name.getContainingFile())
                .map(source -> relative(checkout, source.getContainingFile()))
                .toList();
    }

    /** The called name and each file that declares it. Constructors and values that are invoked are left unjudged. */
    private static List<String> calls(Path checkout, BindingContext bindings, KtSimpleNameExpression name) {
        if (!isCalled(name)) {
            return List.of();
        }
        String written = name.getReferencedName();
        var call = CallUtilKt.getResolvedCall(name, bindings);
        if (call == null || !call.getStatus().isSuccess() || call instanceof VariableAsFunctionResolvedCall
                || !(call.getResultingDescriptor() instanceof SimpleFunctionDescriptor function)
                || ErrorUtils.isError(function) || !function.getName().asString().equals(written)) {
            return List.of(written + "\t" + UNKNOWN);
        }
        return DescriptorToSourceUtils.getEffectiveReferencedDescriptors(function).stream()
                .map(declared -> written + "\t" + declaringFile(checkout, declared))
                .toList();
    }

    /** `name(...)`, `::name` and `left name right`. An operator's sign is no name. */
    private static boolean isCalled(KtSimpleNameExpression name) {
        if (name instanceof KtOperationReferenceExpression) {
            return name.getReferencedNameElementType() == KtTokens.IDENTIFIER;
        }
        return name.getParent() instanceof KtCallExpression call && call.getCalleeExpression() == name
                || name.getParent() instanceof KtCallableReferenceExpression reference && reference.getCallableReference() == name;
    }

    /** A function that the compiler makes, such as a data class's `copy` or a SAM constructor, has no declaration to name. */
    private static String declaringFile(Path checkout, DeclarationDescriptor function) {
        if (!(function instanceof CallableMemberDescriptor member) || member.getKind() != CallableMemberDescriptor.Kind.DECLARATION) {
            return UNKNOWN;
        }
        PsiElement source = DescriptorToSourceUtils.getSourceFromDescriptor(function);
        return source == null ? OUTSIDE : relative(checkout, source.getContainingFile());
    }

    private static KotlinCoreEnvironment environment(Path checkout, String jars, List<String> folders) {
        CompilerConfiguration settings = new CompilerConfiguration();
        settings.put(CommonConfigurationKeys.MODULE_NAME, "truth");
        settings.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
        settings.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
        for (String jar : jars.split(File.pathSeparator)) {
            JvmContentRootsKt.addJvmClasspathRoot(settings, new File(jar));
        }
        folders.forEach(folder -> ContentRootsKt.addKotlinSourceRoot(settings, checkout.resolve(folder).toString()));
        return KotlinCoreEnvironment.createForProduction(Disposer.newDisposable(), settings, EnvironmentConfigFiles.JVM_CONFIG_FILES);
    }

    /** With a library missing, a call can be left with several candidates. One file among them all is still certain. */
    private static List<? extends DeclarationDescriptor> targets(BindingContext bindings, KtSimpleNameExpression name) {
        DeclarationDescriptor target = bindings.get(BindingContext.REFERENCE_TARGET, name);
        if (target != null) {
            return List.of(target);
        }
        var candidates = bindings.get(BindingContext.AMBIGUOUS_REFERENCE_TARGET, name);
        boolean certain = candidates != null && candidates.stream().map(DescriptorToSourceUtils::getContainingFile).distinct().count() == 1;
        return certain ? List.copyOf(candidates) : List.of();
    }

    /** As in the truth for Java, a member or an operator reached through a value gives no edge. */
    private static boolean isNamedWithoutReceiver(DeclarationDescriptor target, KtSimpleNameExpression name) {
        if (name instanceof KtOperationReferenceExpression operator && operator.getOperationSignTokenType() != null) {
            return false;
        }
        boolean isType = target instanceof ClassifierDescriptor || target instanceof ConstructorDescriptor;
        return isType || target.getContainingDeclaration() instanceof PackageFragmentDescriptor;
    }

    private static String relative(Path checkout, PsiFile file) {
        return checkout.relativize(Path.of(file.getVirtualFile().getPath())).toString();
    }
}
