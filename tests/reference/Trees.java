import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import weka.classifiers.Classifier;
import weka.classifiers.trees.Id3;
import weka.classifiers.trees.j48.Distribution;
import weka.core.Attribute;
import weka.core.Instances;

/**
 * Reads lines of "file, learner, options..." parted by tabs, and prints each tree as a line of
 * JSON. The numbers come from the model's fields, because Weka prints them rounded.
 */
public class Trees {
  public static void main(String[] arguments) throws Exception {
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = jobs.readLine()) != null; ) {
      String[] job = line.split("\t");
      Instances rows = new Instances(new BufferedReader(new FileReader(job[0])));
      rows.setClassIndex(rows.numAttributes() - 1);
      String[] options = Arrays.copyOfRange(job, 2, job.length);
      Classifier model = Classifier.forName("weka.classifiers.trees." + job[1], options);
      model.buildClassifier(rows);

      List<String> shares = new ArrayList<>();
      for (int row = 0; row < Math.min(rows.numInstances(), 50); row++) {
        shares.add(Arrays.toString(model.distributionForInstance(rows.instance(row))));
      }
      String tree = model instanceof Id3 ? id3(model) : j48(field(model, "m_root"));
      System.out.println("{\"root\": " + tree + ", \"shares\": " + shares + "}");
    }
  }

  static String j48(Object node) throws Exception {
    Object split = field(node, "m_localModel");
    Distribution counts = (Distribution) field(split, "m_distribution");
    double[] weights = new double[counts.numClasses()];
    Arrays.setAll(weights, counts::perClass);
    String text = "{\"weights\": " + Arrays.toString(weights);
    List<String> children = new ArrayList<>();
    if (!(Boolean) field(node, "m_isLeaf")) {
      text += ", \"feature\": " + field(split, "m_attIndex");
      text += ", \"threshold\": " + field(split, "m_splitPoint");
      for (Object child : (Object[]) field(node, "m_sons")) {
        children.add(j48(child));
      }
    }
    return text + ", \"children\": " + children + "}";
  }

  static String id3(Object node) throws Exception {
    Attribute feature = (Attribute) field(node, "m_Attribute");
    if (feature == null) {
      return "{\"label\": " + field(node, "m_ClassValue") + ", \"children\": []}";
    }
    List<String> children = new ArrayList<>();
    for (Object child : (Object[]) field(node, "m_Successors")) {
      children.add(id3(child));
    }
    return "{\"feature\": " + feature.index() + ", \"children\": " + children + "}";
  }

  static Object field(Object owner, String name) throws Exception {
    for (Class<?> kind = owner.getClass(); kind != null; kind = kind.getSuperclass()) {
      for (Field field : kind.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          return field.get(owner);
        }
      }
    }
    throw new NoSuchFieldException(name);
  }
}
