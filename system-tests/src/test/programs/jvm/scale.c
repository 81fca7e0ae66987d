/* Shop.weigh. It needs none of JNI's types. */
long Java_shop_Shop_weigh(void) {
    volatile long weight = 0;
    for (int i = 0; i < 500000; i++) weight += i; /* weighs */
    return weight;
}
