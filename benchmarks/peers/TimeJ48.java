import java.io.File;
import java.util.Arrays;
import weka.classifiers.Evaluation;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.converters.CSVLoader;

/** Times J48 with its defaults, after warming the JVM up: FILE TARGET RUNS. */
public class TimeJ48 {
  public static void main(String[] arguments) throws Exception {
    CSVLoader loader = new CSVLoader();
    loader.setSource(new File(arguments[0]));
    Instances table = loader.getDataSet();
    table.setClass(table.attribute(arguments[1]));
    for (int round = 0; round < 4; round++) new J48().buildClassifier(table);
    J48 tree = new J48();
    double[] times = new double[Integer.parseInt(arguments[2])];
    for (int run = 0; run < times.length; run++) {
      long start = System.nanoTime();
      tree.buildClassifier(table);
      times[run] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(times);
    double seconds = times[times.length / 2];
    Evaluation evaluation = new Evaluation(table);
    evaluation.evaluateModel(tree, table);
    System.out.println("{\"seconds\": " + seconds + ", \"leaves\": " + tree.measureNumLeaves() + ", \"fit\": " + evaluation.pctCorrect() / 100 + "}");
  }
}
