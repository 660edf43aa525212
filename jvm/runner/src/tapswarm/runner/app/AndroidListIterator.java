package tapswarm.runner.app;

import java.util.ArrayList;
import java.util.Iterator;

/**
 * Android's {@code ArrayList} iterates up to the size that it had at the start. So a loop that adds
 * or removes at the last element ends quietly there, and one that removes just before it fails.
 */
final class AndroidListIterator<T> implements Iterator<T> {
  private final Iterator<T> elements;
  private int left;

  AndroidListIterator(ArrayList<T> list) {
    elements = list.iterator();
    left = list.size();
  }

  @Override
  public boolean hasNext() {
    return left > 0;
  }

  @Override
  public T next() {
    T next = elements.next();
    left--;
    return next;
  }

  @Override
  public void remove() {
    elements.remove();
  }
}
