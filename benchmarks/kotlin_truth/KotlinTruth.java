import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiElement;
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
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;

/** Prints the file behind each type, top-level function and top-level property that Kotlin source names. */
public class KotlinTruth {
    public static void main(String[] arguments) {
        Path checkout = Path.of(arguments[0]);
        KotlinCoreEnvironment environment = environment(checkout, arguments[1], List.of(arguments).subList(2, arguments.length));
        List<KtFile> files = environment.getSourceFiles();
        BindingContext bindings = TopDownAnalyzerFacadeForJVM.analyzeFilesWithJavaIntegration(
                environment.getProject(), files, new NoScopeRecordCliBindingTrace(environment.getProject()),
                environment.getConfiguration(), environment::createPackagePartProvider).getBindingContext();
        TreeSet<String> edges = new TreeSet<>();
        for (KtFile file : files) {
            for (KtSimpleNameExpression name : PsiTreeUtil.findChildrenOfType(file, KtSimpleNameExpression.class)) {
                for (DeclarationDescriptor target : targets(bindings, name)) {
                    PsiElement source = isNamedWithoutReceiver(target, name) ? DescriptorToSourceUtils.descriptorToDeclaration(target) : null;
                    if (source != null && source.getContainingFile() instanceof KtFile other && other != file) {
                        edges.add(relative(checkout, file) + "\t" + relative(checkout, other));
                    }
                }
            }
        }
        edges.forEach(System.out::println);
        System.exit(0);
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

    private static Path relative(Path checkout, KtFile file) {
        return checkout.relativize(Path.of(file.getVirtualFilePath()));
    }
}
